package:
  name: conda-cntk
  version: "{{ tool_version }}"

source:
  - path: "{{ inputs_source }}/runtime/conda_plugin"
    folder: conda_plugin
  - path: "{{ inputs_source }}/recipes/shared"
    folder: shared

build:
  number: {{ build_number }}
  script: PYTHONPATH=shared "$SYS_PYTHON" "$RECIPE_DIR/build.py"
  string: h{{ build_key }}_r{{ build_number }}
  noarch: python

# cntk-env brings its own Python, so the plugin adds no requirement to conda's environment.
requirements:
  host:
    - python {{ tool_python }}.*
    - pip
    - setuptools
  run:
    - python >=3.9
    - conda >=23.11
    - cntk-env

test:
  commands:
    - python -m conda cntk --version | grep "cntk-env"
    - python -m conda doctor --list | grep cntk

about:
  license: MIT
  summary: conda cntk, and CNTK's checks in conda doctor
