# A package of its own, so that a change to a recipe does not rebuild the tool and its Python.
package:
  name: cntk-env-recipes
  version: "{{ tool_version }}"

source:
  - path: "{{ inputs_source }}"
    folder: inputs

build:
  number: {{ build_number }}
  string: h{{ build_key }}_r{{ build_number }}
  noarch: generic
  script:
    - mkdir -p "$PREFIX/share/cntk"
    - cp -r inputs/{conda_build_config.yaml,recipes,runtime} "$PREFIX/share/cntk"

test:
  commands:
    - grep -q '^releases:' "$PREFIX/share/cntk/recipes/catalog.yaml"
    - bash -n "$PREFIX/share/cntk/recipes/libcntk/build.sh"

about:
  license: MIT
  summary: The recipes and the runtime's source, from which an environment's own cntk-env builds
