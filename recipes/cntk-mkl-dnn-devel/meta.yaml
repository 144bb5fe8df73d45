{% set catalog = load_file_data("../catalog.yaml", from_recipe_dir=True) %}

# A recipe of its own, so that a stack can be built without the compiler that this one's test needs.
package:
  name: cntk-mkl-dnn-devel
  version: "2018.0.3"

source:
  - url: "{{ source_cache }}/{{ catalog.sources.mkl_include.file }}"
    sha256: {{ catalog.sources.mkl_include.sha256 }}
    folder: mkl_include

build:
  number: {{ build_number }}
  string: h{{ build_key }}_r{{ build_number }}
  binary_relocation: false
  detect_binary_files_with_prefix: false
  script:
    - root=$PREFIX/lib/cntk/build/mkl
    - mkdir -p "$root"
    - mv mkl_include/*.data/data/include "$root"
    - ln -s ../../deps "$root/lib"

requirements:
  run:
    - cntk-mkl-dnn

test:
  requires:
    - cntk-compiler {{ period_compiler }}.*
  files:
    - test_mkl.cpp
  commands:
    - root=$PREFIX/lib/cntk/build/mkl
    - cntk-c++ -I "$root/include" test_mkl.cpp -L "$root/lib" -Wl,--no-as-needed -lmklml_intel -liomp5 -o test_mkl
    - ./test_mkl

about:
  license: LicenseRef-Intel-Simplified-Software-License
  license_file: mkl_include/mkl_include-2018.0.3.dist-info/LICENSE.txt
  summary: The headers of cntk-mkl-dnn
