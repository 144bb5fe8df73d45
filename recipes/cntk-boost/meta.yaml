{% set catalog = load_file_data("../catalog.yaml", from_recipe_dir=True) %}

package:
  name: cntk-boost
  version: "1.60.0"

source:
  - url: "{{ source_cache }}/{{ catalog.sources.boost.file }}"
    sha256: {{ catalog.sources.boost.sha256 }}
    folder: boost

build:
  number: {{ build_number }}
  string: h{{ build_key }}_r{{ build_number }}
  binary_relocation: false
  detect_binary_files_with_prefix: false

requirements:
  run:
    - libstdcxx-ng

test:
  requires:
    - cntk-compiler {{ period_compiler }}.*
  files:
    - test_filesystem.cpp
  commands:
    - test ! -e "$PREFIX/bin/python"
    - root=$PREFIX/lib/cntk/build/boost
    - cntk-c++ -w -I "$root/include" test_filesystem.cpp -L "$root/lib" -Wl,-rpath,"$root/lib" -lboost_unit_test_framework -lboost_filesystem -lboost_system -o test_filesystem
    - ./test_filesystem

about:
  license: BSL-1.0
  summary: Boost 1.60.0, free of any Python
