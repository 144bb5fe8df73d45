{% set catalog = load_file_data("../../catalog.yaml", from_recipe_dir=True) %}
{% set release = catalog.releases[cntk_release] %}

package:
  name: cntk
  version: "{{ cntk_release }}"

source:
  - url: "{{ source_cache }}/{{ release["win-64"].wheels[python].file }}"
    sha256: {{ release["win-64"].wheels[python].sha256 }}
    folder: wheel

build:
  number: {{ build_number }}
  string: py{{ python | replace(".", "") }}_h{{ build_key }}_{{ build_number }}
  binary_relocation: false
  detect_binary_files_with_prefix: false
  skip_compile_pyc:
    - "*.py"

requirements:
  build:
    - patch
  run:
    - python {{ python }}.*
    - libcntk {{ cntk_release }}.*
    - numpy >=1.16,<1.20
    - scipy >=1.2
{% if python == "2.7" %}
    - enum34
{% endif %}
  run_constrained:
    # Keras 2.4 dropped the CNTK backend, and earlier ones cannot load a model with h5py 3.
    - keras <2.4
    - h5py <3

about:
  home: https://github.com/microsoft/CNTK
  license: MIT
  summary: The Microsoft Cognitive Toolkit's Python package, the same for CPU and GPU
