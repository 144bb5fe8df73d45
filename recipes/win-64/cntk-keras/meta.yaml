{% set catalog = load_file_data("../../catalog.yaml", from_recipe_dir=True) %}

package:
  name: cntk-keras
  version: "2.2.4"

# From PyPI, since conda-forge's Keras brings TensorFlow and Theano.
source:
{% for name in ("keras", "keras_applications", "keras_preprocessing") %}
  - url: "{{ source_cache }}/{{ catalog.sources[name].file }}"
    sha256: {{ catalog.sources[name].sha256 }}
    folder: {{ name }}
{% if name == "keras" %}
    patches:
      - cntk-backend.patch
{% endif %}
{% endfor %}

build:
  number: {{ build_number }}
  string: py{{ python | replace(".", "") }}_h{{ build_key }}_{{ build_number }}
  skip_compile_pyc:
    - "*.py"
  script:
    - mkdir -p "$PREFIX/Lib/site-packages"
    - cp -r keras*/[kK]eras* "$PREFIX/Lib/site-packages"

requirements:
  run:
    - python {{ python }}.*
    - cntk
    - h5py <3
    - pyyaml
    - six
  run_constrained:
    # They hold the same files.
    - keras <0
    - keras-applications <0
    - keras-preprocessing <0

about:
  license: MIT
  summary: Keras 2.2.4 with CNTK as its backend
