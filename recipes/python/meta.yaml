{% set catalog = load_file_data("../catalog.yaml", from_recipe_dir=True) %}
{% set parts = catalog.pythons[python].windows.interpreter %}

# conda-forge's Python 2.7 and its VC++ 2008 runtime, as one package. Theirs asks for `vc 9`, which
# cannot be installed beside the `vc 14` of MS-MPI, though the two runtimes work side by side.
package:
  name: python
  version: "{{ parts[0].file.split("-")[-2] }}"

source:
{% for part in parts %}
  - url: "{{ source_cache }}/{{ part.file }}"
    sha256: {{ part.sha256 }}
    folder: {{ part.file.split("/")[1].split("-")[0] }}
{% endfor %}
  - path: "{{ inputs_source }}/recipes/shared"
    folder: shared

build:
  skip: true  # [linux]
  number: {{ build_number }}
  script: PYTHONPATH=shared "$SYS_PYTHON" "$RECIPE_DIR/build.py"
  string: h{{ build_key }}_r{{ build_number }}
  binary_relocation: false
  detect_binary_files_with_prefix: false
  skip_compile_pyc:
    - "*.py"
  # Our channel comes first. With no version named, the solver must still take conda-forge's.
  track_features:
    - cntk_python27

test:
  files:
    - test_windows.py
  commands:
    - python test_windows.py

about:
  home: https://www.python.org
  license: Python-2.0 AND LicenseRef-MicrosoftVisualCpp2008Runtime
  summary: Python 2.7, for CNTK on Windows
