{% set catalog = load_file_data("../catalog.yaml", from_recipe_dir=True) %}
{% set zig = catalog.sources["zig_" ~ build_platform] %}

package:
  name: cntk-msvcr120
  version: "1"

source:
  - path: "{{ inputs_source }}/recipes/shared"
    folder: shared
  - url: "{{ source_cache }}/{{ zig.file }}"
    sha256: {{ zig.sha256 }}
    folder: zig

build:
  skip: true  # [linux]
  number: {{ build_number }}
  script: PYTHONPATH=shared "$SYS_PYTHON" "$RECIPE_DIR/build.py"
  string: h{{ build_key }}_r{{ build_number }}
  binary_relocation: false
  detect_binary_files_with_prefix: false

test:
  requires:
    - python
  files:
    - test_windows.py
  commands:
    - python test_windows.py

about:
  license: MIT
  summary: Stands in for the VC++ 2013 runtime, as far as mklml.dll uses it

extra:
  unpack:
    zig:
      - ziglang/zig*
