{% set catalog = load_file_data("../catalog.yaml", from_recipe_dir=True) %}
{% set entry = catalog.cudas[cuda] %}

# It only chooses. Of the versions that the channel has, a solver takes the highest that the driver can run.
package:
  name: cntk-cuda
  version: "{{ cuda }}"

build:
  number: {{ build_number }}
  string: h{{ build_key }}_r{{ build_number }}

requirements:
  run:
{% if "libraries" in entry %}
    - cntk-cuda-bridge {{ cuda }}.*
  run_constrained:
    - __cuda >={{ cuda }}
{% else %}
    - cntk-cuda-runtime {{ cuda }}.*
    - cntk-cudnn {{ entry.cudnn }}.*
    - cntk-nccl {{ entry.nccl }}.*
{% endif %}

test:
  requires:
    - python {{ tool_python }}.*
  files:
    - test_cudnn.py
  commands:
    - python test_cudnn.py {{ entry.cudnn }}

about:
  license: MIT
  summary: Gives CNTK the libraries of CUDA {{ cuda }}
