{% set catalog = load_file_data("../catalog.yaml", from_recipe_dir=True) %}

package:
  name: cntk-protobuf
  version: "3.1.0"

source:
  - url: "{{ source_cache }}/{{ catalog.sources.protobuf.file }}"
    sha256: {{ catalog.sources.protobuf.sha256 }}
    folder: protobuf

build:
  number: {{ build_number }}
  string: h{{ build_key }}_r{{ build_number }}
  binary_relocation: false
  detect_binary_files_with_prefix: false

requirements:
  build:
    - {{ compiler("cxx") }}
    - {{ stdlib("c") }}

test:
  requires:
    - cntk-compiler {{ period_compiler }}.*
  files:
    - point.proto
    - parse.cpp
    - main.cpp
  commands:
    - root=$PREFIX/lib/cntk/build/protobuf
    - test "$("$root/bin/protoc" --version)" = "libprotoc 3.1.0"
    - '"$root/bin/protoc" -I . -I "$root/include" --cpp_out . point.proto'
    - cntk-c++ -shared -fPIC -I "$root/include" point.pb.cc parse.cpp "$root/lib/libprotobuf.a" -pthread -o libpoint.so
    - cntk-c++ main.cpp ./libpoint.so -o main
    - ./main

about:
  license: BSD-3-Clause
  summary: Protobuf 3.1.0, static and position-independent, with protoc
