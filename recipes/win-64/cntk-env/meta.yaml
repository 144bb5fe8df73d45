package:
  name: cntk-env
  version: "{{ tool_version }}"

source:
  - path: "{{ tool_source }}"
    folder: cntk_env

build:
  number: {{ build_number }}
  string: h{{ build_key }}_{{ build_number }}
  binary_relocation: false
  detect_binary_files_with_prefix: false
  merge_build_host: false
  ignore_run_exports_from:
    - python
  skip_compile_pyc:
    - "*.py"
  script:
    - '"$BUILD_PREFIX/bin/python" "$RECIPE_DIR/bundle.py"'

# No run requirement: the tool must work beside any Python, and when the environment is broken.
# The interpreter is the host's. The libraries are pure Python, and come from the build's.
requirements:
  build:
    - python {{ tool_python }}.*
    - distlib
    - jinja2
    - jupyter_core
    - packaging
    - pefile
    - platformdirs
    - ruamel.yaml
  host:
    - python {{ tool_python }}.*

test:
  requires:
    - python

about:
  license: MIT AND Python-2.0 AND LicenseRef-MicrosoftVisualCpp2015-2022Runtime
  summary: The cntk-env command, with a Python of its own
