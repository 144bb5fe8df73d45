{% set catalog = load_file_data("../catalog.yaml", from_recipe_dir=True) %}
{% set tag = "py" ~ python | replace(".", "") %}

# Makes both meta-packages. They exclude each other through libcntk's build.
package:
  name: cntk-{{ device }}-stack
  version: "{{ cntk_release }}"

source:
  - path: "{{ tool_source }}/inside"
    folder: inside
  - path: "{{ inputs_source }}/recipes/shared"
    folder: shared

build:
  number: {{ build_number }}
  script: PYTHONPATH=shared "$SYS_PYTHON" "$RECIPE_DIR/build.py"
  string: {{ tag }}_h{{ build_key }}_r{{ build_number }}
{% if python != catalog.defaults.python %}
  # With no Python named, the solver takes the one build that tracks no feature.
  track_features:
    - cntk_{{ tag }}
{% endif %}
  skip_compile_pyc:
    - "*.py"
  script_env:
    - PYTHON_VERSION={{ python }}
    - KERNEL=cntk-{{ cntk_release }}-{{ tag }}-{{ device }}
    - KERNEL_TITLE=CNTK {{ cntk_release }} (Python {{ python }}, {{ device | upper }})

requirements:
  run:
    - python {{ python }}.*
    - cntk {{ cntk_release }}.*
    - libcntk {{ cntk_release }}.* {{ device }}_*
    - cntk-env
    - cntk-activate  # [linux]
    - ipykernel  # [linux]
    - cntk-activate * win_*  # [win]
    - cntk-ipykernel  # [win]
    - setuptools  # [win]
    # Ours, on OpenBLAS. conda-forge's build strings have no underscore there.
    - numpy * {{ tag }}_h*  # [win]
    - scipy * {{ tag }}_h*  # [win]

test:
  files:  # [win]
    - test_windows.py  # [win]
  commands:
    - python test_windows.py  # [win]
    - cntk-env check --device cpu  # [linux]
    - jupyter kernelspec list | grep cntk-{{ cntk_release }}-{{ tag }}-{{ device }}  # [linux]

about:
  license: MIT
  summary: CNTK for the {{ device | upper }}, with everything that it needs and a Jupyter kernel
