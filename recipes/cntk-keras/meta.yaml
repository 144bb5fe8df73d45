{% set catalog = load_file_data("../catalog.yaml", from_recipe_dir=True) %}
{% set is_current = catalog.pythons[python].wheel != python %}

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
      - mends.patch
      - numpy-and-scikit-learn.patch
{% if is_current %}
      - current-python.patch
{% endif %}
{% elif name == "keras_preprocessing" and is_current %}
    patches:
      - sequences.patch
{% endif %}
{% endfor %}
  - path: "{{ inputs_source }}/runtime/keras"
    folder: cntk_mends

build:
  number: {{ build_number }}
  string: py{{ python | replace(".", "") }}_h{{ build_key }}_r{{ build_number }}
  skip_compile_pyc:  # [win]
    - "*.py"  # [win]
  script:
    - site=$SP_DIR  # [linux]
    - site=$PREFIX/Lib/site-packages  # [win]
    - mkdir -p "$site"
    - cp -r keras*/[kK]eras* "$site"
    - cp -r cntk_mends "$site/keras"

requirements:
  host:
    - python {{ python }}.*  # [linux]
  run:
    - python {{ python }}.*
    - cntk
    - h5py {{ ">=3" if is_current else "<3" }}
    - pyyaml
    - six
  run_constrained:
    # They hold the same files.
    - keras <0
    - keras-applications <0
    - keras-preprocessing <0

test:
  files:
    - test_model.py
  commands:
    - python test_model.py  # [win]
    - mkdir home  # [linux]
    - HOME=$PWD/home python test_model.py  # [linux]
    - test ! -e home/.keras  # [linux]

about:
  license: MIT
  summary: Keras 2.2.4 with CNTK as its backend
