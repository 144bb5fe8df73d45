{% set catalog = load_file_data("../catalog.yaml", from_recipe_dir=True) %}
{% set shared = catalog.windows_kernel %}

package:
  name: cntk-ipykernel
  version: "1"

source:
{% for wheel in shared.every_python + ([] if python == "2.7" else shared.python3) + catalog.pythons[python].windows.kernel %}
  - url: "{{ source_cache }}/{{ wheel.file }}"
    sha256: {{ wheel.sha256 }}
    folder: wheels/{{ wheel.file.split("-")[0] }}
{% endfor %}
  - path: "{{ inputs_source }}/recipes/shared"
    folder: shared

build:
  skip: true  # [linux]
  number: {{ build_number }}
  script: PYTHONPATH=shared "$SYS_PYTHON" "$RECIPE_DIR/build.py"
  string: py{{ python | replace(".", "") }}_h{{ build_key }}_r{{ build_number }}
  binary_relocation: false
  detect_binary_files_with_prefix: false
  skip_compile_pyc:
    - "*.py"

requirements:
  run:
    - python {{ python }}.*
{% if python == "2.7" %}
    - enum34
    - simplegeneric
{% else %}
    - vc14_runtime
{% endif %}

test:
  files:
    - test_windows.py
  commands:
    - python test_windows.py

about:
  license: BSD-3-Clause AND BSD-2-Clause AND MIT AND Apache-2.0 AND Python-2.0 AND LGPL-3.0-or-later
  summary: ipykernel in a folder of its own, behind any that you install
