{% set catalog = load_file_data("../../catalog.yaml", from_recipe_dir=True) %}
{% set tag = "py" ~ python | replace(".", "") %}

# Makes both meta-packages. They exclude each other through libcntk's build.
package:
  name: cntk-{{ device }}-stack
  version: "{{ cntk_release }}"

build:
  number: {{ build_number }}
  string: {{ tag }}_h{{ build_key }}_{{ build_number }}
{% if python != catalog.defaults.python %}
  # With no Python named, the solver takes the one build that tracks no feature.
  track_features:
    - cntk_{{ tag }}
{% endif %}
  script_env:
    - KERNEL=cntk-{{ cntk_release }}-{{ tag }}-{{ device }}
    - KERNEL_TITLE=CNTK {{ cntk_release }} (Python {{ python }}, {{ device | upper }})
  script:
    - mkdir -p "$PREFIX/share/jupyter/kernels/$KERNEL"
    - sed "s/@TITLE@/$KERNEL_TITLE/" "$RECIPE_DIR/kernel.json" >"$PREFIX/share/jupyter/kernels/$KERNEL/kernel.json"

requirements:
  run:
    - python {{ python }}.*
    - cntk {{ cntk_release }}.*
    - libcntk {{ cntk_release }}.* {{ device }}_*
    - cntk-activate * win_*
    - cntk-env
    - setuptools
    # Ours, on OpenBLAS. conda-forge's build strings have no underscore there.
    - numpy * {{ tag }}_h*
    - scipy * {{ tag }}_h*
    - cntk-ipykernel

about:
  license: MIT
  summary: CNTK for the {{ device | upper }}, with everything that it needs and a Jupyter kernel
