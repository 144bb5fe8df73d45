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
{% endfor %}
  - path: "{{ inputs_source }}/runtime/keras"
    folder: cntk_mends
  - path: "{{ inputs_source }}/recipes/shared"
    folder: shared

build:
  number: {{ build_number }}
  script: PYTHONPATH=shared "$SYS_PYTHON" "$RECIPE_DIR/build.py"
  string: py{{ python | replace(".", "") }}_h{{ build_key }}_r{{ build_number }}
  script_env:
    - PYTHON_VERSION={{ python }}
    - PATCHES=cntk-backend mends numpy-and-scikit-learn{{ " current-python sequences" if is_current else "" }}
  skip_compile_pyc:  # [win]
    - "*.py"  # [win]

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
