{% set catalog = load_file_data("../catalog.yaml", from_recipe_dir=True) %}
{% set wheel = catalog.pythons[python].windows.packages[package_name] %}

# Makes each of the catalog's Windows packages, from its wheel.
package:
  name: {{ package_name }}
  version: "{{ wheel.file.split("-")[1] }}"

source:
  - url: "{{ source_cache }}/{{ wheel.file }}"
    sha256: {{ wheel.sha256 }}
    folder: wheel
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
{% if python != "2.7" %}
    - vc14_runtime
{% endif %}
{% for name in catalog.windows_requires.get(package_name, []) %}
    - {{ name }}
{% endfor %}

test:
  files:
    - test_windows.py
  commands:
    - python test_windows.py

about:
  license: {{ "MIT" if package_name in ("pyyaml", "setuptools") else "BSD-3-Clause" }}
  summary: The project's own wheel, for CNTK on Windows
