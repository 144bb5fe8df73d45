{% set catalog = load_file_data("../catalog.yaml", from_recipe_dir=True) %}

package:
  name: cntk-build-stack
  version: "1"

source:
  - url: "{{ source_cache }}/{{ catalog.sources.opencv.file }}"
    sha256: {{ catalog.sources.opencv.sha256 }}
    folder: opencv
  - url: "{{ source_cache }}/{{ catalog.sources.libzip.file }}"
    sha256: {{ catalog.sources.libzip.sha256 }}
    folder: libzip

build:
  number: {{ build_number }}
  string: h{{ build_key }}_r{{ build_number }}
  binary_relocation: false
  detect_binary_files_with_prefix: false

requirements:
  run:
    - cntk-activate >=0.4  # whose hooks name the compiler
    - cntk-boost 1.60.*
    - cntk-compiler {{ period_compiler }}.*
    - cntk-mkl-dnn-devel
    - cntk-opencv 3.1.*
    - cntk-openmpi
    - cntk-protobuf 3.1.*
    - cntk-swig 3.0.10.*
    - bzip2
    - make
    - pkg-config
    - zlib

test:
  files:
    - test_headers.cpp
  commands:
    - root=$PREFIX/lib/cntk/build
    - '"$root/mpi/bin/mpic++" -I "$root/opencv/include" -I "$root/libzip/include" test_headers.cpp -L "$root/opencv/lib" -L "$root/libzip/lib" -lopencv_core -lopencv_imgproc -lopencv_imgcodecs -lzip -lz -lbz2 -o test_headers'
    - ./test_headers
    - mpic++ -dM -E -x c++ /dev/null | grep '_GLIBCXX_USE_CXX11_ABI 0'

about:
  license: MIT AND BSD-3-Clause
  summary: The tools, headers and compiler for building CNTK, or a plug-in, from source
