package:
  name: cntk-activate
  version: "{{ tool_version }}"

source:
  - path: "{{ tool_source }}/inside"
    folder: inside

build:
  number: {{ build_number }}
  string: h{{ build_key }}_{{ build_number }}
  noarch: generic
  script:
    - mkdir -p "$PREFIX"/{etc/conda,libexec,lib/cntk/python/cntk_check}
    - cp -r "$RECIPE_DIR"/{activate.d,deactivate.d} "$PREFIX/etc/conda"
    - cp -r "$RECIPE_DIR/libexec" "$PREFIX/libexec/cntk"
    - cp inside/{__init__,feedforward,layers}.py "$PREFIX/lib/cntk/python/cntk_check"
    - install -D -m 644 -t "$PREFIX/share/cntk" "$RECIPE_DIR/starter.ipynb"

test:
  commands:
    # conda-build has activated the environment.
    - '[[ $LD_LIBRARY_PATH == "$PREFIX/lib/cntk/lib"* ]]'
    - test -f "${PYTHONPATH%%:*}/cntk_check/feedforward.py"
    - . "$PREFIX/etc/conda/deactivate.d/cntk.sh"
    - '[[ ${LD_LIBRARY_PATH-}${PYTHONPATH-} != *lib/cntk* ]]'

about:
  license: MIT
  summary: Activation hooks for CNTK, and the check that the first activation runs
