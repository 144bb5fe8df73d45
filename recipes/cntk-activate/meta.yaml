package:
  name: cntk-activate
  version: "{{ tool_version }}"

source:
  - path: "{{ tool_source }}/inside"
    folder: inside
  - path: "{{ inputs_source }}/runtime/activation"
    folder: activation
  - path: "{{ inputs_source }}/recipes/shared"
    folder: shared

# The Windows stacks ask for their build by its name, since they also see the noarch one.
build:
  number: {{ build_number }}
  script: PYTHONPATH=shared "$SYS_PYTHON" "$RECIPE_DIR/build.py"
  string: h{{ build_key }}_r{{ build_number }}  # [linux]
  string: win_h{{ build_key }}_r{{ build_number }}  # [win]
  noarch: generic  # [linux]
  skip_compile_pyc:
    - "*.py"

test:
  requires:  # [win]
    - python  # [win]
  files:  # [win]
    - test_windows.py  # [win]
  commands:
    - python test_windows.py  # [win]
    # conda-build has activated the environment.
    - '[[ $LD_LIBRARY_PATH == "$PREFIX/lib/cntk/lib"* ]]'  # [linux]
    - test -f "${PYTHONPATH%%:*}/cntk_check/feedforward.py"  # [linux]
    - . "$PREFIX/etc/conda/deactivate.d/cntk.sh"  # [linux]
    - '[[ ${LD_LIBRARY_PATH-}${PYTHONPATH-} != *lib/cntk* ]]'  # [linux]

about:
  license: MIT
  summary: Activation hooks for CNTK, and the check that the first activation runs
