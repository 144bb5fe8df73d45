{% set tool_python = "3.13" %}  # [win]

package:
  name: cntk-env
  version: "{{ tool_version }}"

source:
  - path: "{{ tool_source }}"
    folder: cntk_env

build:
  number: {{ build_number }}
  string: h{{ build_key }}_r{{ build_number }}
  # The private Python finds its files relative to itself.
  binary_relocation: false
  detect_binary_files_with_prefix: false
  merge_build_host: false
  ignore_run_exports_from:  # [win]
    - python  # [win]
  skip_compile_pyc:  # the script has done it
    - "*.py"
  script:
    - '"$BUILD_PREFIX/bin/python" "$RECIPE_DIR/bundle.py"'  # [linux]
    - install -D -t "$PREFIX/bin" "$RECIPE_DIR/cntk-env"  # [linux]
    - '"$SYS_PYTHON" "$RECIPE_DIR/build_windows.py"'  # [win]

# It requires no Python: the tool must work beside Python 2.7, and when the environment is broken.
# py-rattler is left out for its size. It only installs conda, which whoever has this package has.
# For Windows, the interpreter is the host's, of the toolchain's version there.
# The libraries are pure Python, and are the build's.
requirements:
  build:
    - binutils_impl_linux-64  # [linux]
    - sysroot_linux-64 {{ c_stdlib_version }}.*  # [linux]
    - python {{ tool_python }}.*
    - jinja2
    - jupyter_core
    - packaging
    - platformdirs
    - ruamel.yaml
    - pyelftools  # [linux]
    - wheel ==0.48.0  # [linux]
    - distlib  # [win]
    - pefile  # [win]
  host:  # [win]
    - python {{ tool_python }}.*  # [win]
  run:
    - cntk-env-recipes {{ tool_version }}.*

test:
  requires:  # [win]
    - python  # [win]
  files:  # [win]
    - test_windows.py  # [win]
  commands:
    - python test_windows.py  # [win]
    - test ! -e "$PREFIX/bin/python"  # [linux]
    - env -i "$PREFIX/bin/cntk-env" envs --output envs  # [linux]
    - grep -q cntk-gpu-stack envs/conda-linux-cntk-py36-environment.yml  # [linux]
    - '"$PREFIX/lib/cntk-env/bin/python" -I -c "import ctypes, elftools.elf.elffile, hashlib, jinja2, jupyter_core.paths, wheel.wheelfile"'  # [linux]

about:
  license: MIT AND Python-2.0  # [linux]
  license: MIT AND Python-2.0 AND LicenseRef-MicrosoftVisualCpp2015-2022Runtime  # [win]
  summary: The cntk-env command, with a Python of its own
