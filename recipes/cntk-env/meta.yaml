package:
  name: cntk-env
  version: "{{ tool_version }}"

source:
  - path: "{{ tool_source }}"
    folder: cntk_env

build:
  number: {{ build_number }}
  string: h{{ build_key }}_{{ build_number }}
  # The private Python finds its files relative to itself.
  binary_relocation: false
  detect_binary_files_with_prefix: false
  merge_build_host: false
  script:
    - '"$BUILD_PREFIX/bin/python" "$RECIPE_DIR/bundle.py"'
    - install -D -t "$PREFIX/bin" "$RECIPE_DIR/cntk-env"

# No run requirement: the tool must work beside Python 2.7, and when the environment is broken.
# py-rattler is left out for its size. It only installs conda, which whoever has this package has.
requirements:
  build:
    - binutils_impl_linux-64
    - python {{ tool_python }}.*
    - jinja2
    - jupyter_core
    - packaging
    - platformdirs
    - pyelftools
    - ruamel.yaml

test:
  commands:
    - test ! -e "$PREFIX/bin/python"
    - env -i "$PREFIX/bin/cntk-env" envs --output envs
    - grep -q cntk-gpu-stack envs/conda-linux-cntk-py36-environment.yml
    - '"$PREFIX/lib/cntk-env/bin/python" -I -c "import ctypes, elftools.elf.elffile, hashlib, jinja2, jupyter_core.paths, zipfile"'

about:
  license: MIT AND Python-2.0
  summary: The cntk-env command, with a Python of its own
