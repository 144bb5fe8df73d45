package:
  name: cntk-activate
  version: "{{ tool_version }}"

source:
  - path: "{{ tool_source }}/inside"
    folder: inside

# The stacks ask for this build by its name: Windows also sees the noarch one, which is Linux's.
build:
  number: {{ build_number }}
  string: win_h{{ build_key }}_{{ build_number }}
  binary_relocation: false
  detect_binary_files_with_prefix: false
  skip_compile_pyc:
    - "*.py"
  script:
    - mkdir -p "$PREFIX"/{etc/conda,Library/lib/cntk/python/cntk_check}
    - cp -r "$RECIPE_DIR"/{activate.d,deactivate.d} "$PREFIX/etc/conda"
    - sed -i 's/$/\r/' "$PREFIX"/etc/conda/*/cntk.bat
    - cp inside/{__init__,feedforward,layers}.py "$PREFIX/Library/lib/cntk/python/cntk_check"
    - install -D -m 644 -t "$PREFIX/share/cntk" "$RECIPE_DIR/starter.ipynb"

test:
  requires:
    - python

about:
  license: MIT
  summary: Activation hooks for CNTK, and the check that the first activation runs
