package:
  name: cntk-msvcr120
  version: "1"

build:
  skip: true  # [linux]
  number: {{ build_number }}
  string: h{{ build_key }}_r{{ build_number }}
  binary_relocation: false
  detect_binary_files_with_prefix: false
  script:
    - mkdir -p "$PREFIX/Library/lib/cntk/fallback"
    - x86_64-w64-mingw32-as "$RECIPE_DIR/nothing.s" -o nothing.o
    - x86_64-w64-mingw32-ld --shared -s -e 0 --no-insert-timestamp nothing.o "$RECIPE_DIR/msvcr120.def" -o "$PREFIX/Library/lib/cntk/fallback/msvcr120.dll"

requirements:
  build:
    - binutils_impl_win-64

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
