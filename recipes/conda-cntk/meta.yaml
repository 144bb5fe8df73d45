package:
  name: conda-cntk
  version: "{{ tool_version }}"

source:
  - path: "{{ inputs_source }}/runtime/conda_plugin"
    folder: conda_plugin

build:
  number: {{ build_number }}
  string: h{{ build_key }}_r{{ build_number }}
  noarch: python
  script:
    - cp conda_plugin/* .
    - echo "$PKG_VERSION" >VERSION
    - python -m pip install --no-deps --no-build-isolation .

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
