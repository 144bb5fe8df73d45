package:
  name: cntk-compiler
  version: "{{ period_compiler }}"

build:
  number: {{ build_number }}
  string: h{{ build_key }}_r{{ build_number }}
  binary_relocation: false
  detect_binary_files_with_prefix: false
  script:
    - install -D -t "$PREFIX/bin" "$RECIPE_DIR/cntk-c++"
    - ln -s cntk-c++ "$PREFIX/bin/cntk-cc"

# The _impl package has no activation hook, so it sets no CFLAGS in the user's shell.
requirements:
  run:
    - gxx_impl_linux-64 {{ period_compiler }}.*
    - {{ c_stdlib }}_linux-64 {{ c_stdlib_version }}.*

test:
  files:
    - test_abi.cpp
  commands:
    - cntk-cc -c test_abi.cpp
    - cntk-c++ test_abi.o -o test_abi
    - ln -s "$PREFIX/bin/cntk-c++" g++ && ./g++ test_abi.o -o test_abi
    - ./test_abi

about:
  license: MIT
  summary: cntk-c++ and cntk-cc, a compiler of CNTK's time whose output links with Boost 1.60 and OpenCV 3.1
