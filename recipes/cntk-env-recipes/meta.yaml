# A package of its own, so that a change to a recipe does not rebuild the tool and its Python.
package:
  name: cntk-env-recipes
  version: "{{ tool_version }}"

source:
  - path: "{{ inputs_source }}"
    folder: inputs
  - path: "{{ inputs_source }}/recipes/shared"
    folder: shared

build:
  number: {{ build_number }}
  script: PYTHONPATH=shared "$SYS_PYTHON" "$RECIPE_DIR/build.py"
  string: h{{ build_key }}_r{{ build_number }}
  noarch: generic

test:
  commands:
    - grep -q '^releases:' "$PREFIX/share/cntk/recipes/catalog.yaml"
    - bash -n "$PREFIX/share/cntk/recipes/libcntk/build.sh"

about:
  license: MIT
  summary: The recipes and the runtime's source, from which an environment's own cntk-env builds
