{% set catalog = load_file_data("../catalog.yaml", from_recipe_dir=True) %}
{% set release = catalog.releases[cntk_release] %}
{% set interpreter = catalog.pythons[python] %}
{% set wheel = release["linux-64"].wheels[interpreter.wheel] %}

package:
  name: cntk
  version: "{{ cntk_release }}"

source:
  - url: "{{ source_cache }}/{{ wheel.file }}"
    sha256: {{ wheel.sha256 }}
    folder: wheel
    patches:
{% for patch in release.patches + ["keep-path", "integer-data", "no-pip-import"] + interpreter.get("patches", []) %}
      - patches/{{ patch }}.patch
{% endfor %}

build:
  number: {{ build_number }}
  string: py{{ python | replace(".", "") }}_h{{ build_key }}_{{ build_number }}
  # build.sh sets the RUNPATH itself.
  binary_relocation: false
  detect_binary_files_with_prefix: false

requirements:
  build:
{% if interpreter.wheel == python %}
    - binutils_impl_linux-64
{% else %}
    - {{ compiler("c") }}
    - {{ stdlib("c") }}
{% endif %}
    - patchelf {{ patchelf }}.*
  host:
    - python {{ python }}.*
  run:
    - python {{ python }}.*
    - libcntk {{ cntk_release }}.*
{% for requirement in interpreter.requires %}
    - {{ requirement }}
{% endfor %}
{% if interpreter.wheel == python %}
  run_constrained:
    # Keras 2.4 dropped the CNTK backend, and earlier ones cannot load a model with h5py 3.
    - keras <2.4
    - h5py <3
{% endif %}

test:
  files:
    - test_import.py
  commands:
    - test -z "$(env -i "$PREFIX/bin/python" -c 'import cntk' 2>&1)"
    - env -i "$PREFIX/bin/python" test_import.py {{ cntk_release }}

about:
  home: https://github.com/microsoft/CNTK
  license: MIT
  summary: The Microsoft Cognitive Toolkit's Python package, the same for CPU and GPU
