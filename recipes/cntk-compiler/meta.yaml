package:
  name: cntk-compiler
  version: "{{ cxx_compiler_version }}"

build:
  number: {{ build_number }}
  string: h{{ build_key }}_r{{ build_number }}
  binary_relocation: false
  detect_binary_files_with_prefix: false
  script:
    - install -D -t "$PREFIX/bin" "$RECIPE_DIR/cntk-c++"

# The _impl package has no activation hook, so it sets no CC or CFLAGS in the user's shell.
requirements:
  run:
    - {{ cxx_compiler }}_impl_linux-64 {{ cxx_compiler_version }}.*
    - {{ c_stdlib }}_linux-64 {{ c_stdlib_version }}.*

test:
  files:
    - test_abi.cpp
  commands:
    - cntk-c++ test_abi.cpp -o test_abi
    - ./test_abi

about:
  license: MIT
  summary: cntk-c++, a C++ compiler whose output links with Boost 1.60 and OpenCV 3.1
