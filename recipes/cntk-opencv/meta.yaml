{% set catalog = load_file_data("../catalog.yaml", from_recipe_dir=True) %}
{% set wheel = catalog.releases["2.7"].wheels[target_platform]["3.6"] %}

package:
  name: cntk-opencv
  version: "3.1.0"

# The Linux wheel's own OpenCV needs Ubuntu 16.04's libpng12 and libjpeg.so.8; conda-forge's build
# of the same version has codecs that can still be had, so only libzip comes from that wheel. On
# Windows the libraries are the wheel's, and conda-forge's packages supply the licences.
source:
  - url: "{{ source_cache }}/{{ wheel.file }}"
    sha256: {{ wheel.sha256 }}
    folder: wheel
{% for name in ("opencv", "jasper", "jpeg", "libtiff", "libzip") %}  # [linux]
{% for name in ("opencv", "libzip") %}  # [win]
  - url: "{{ source_cache }}/{{ catalog.sources[name].file }}"
    sha256: {{ catalog.sources[name].sha256 }}
    folder: {{ name }}
{% endfor %}
  - path: "{{ inputs_source }}/recipes/shared"  # [win]
    folder: shared  # [win]

build:
  number: {{ build_number }}
  string: h{{ build_key }}_r{{ build_number }}
  # build.sh sets each RUNPATH itself.
  binary_relocation: false
  detect_binary_files_with_prefix: false

requirements:
  build:
    - patchelf {{ patchelf }}.*  # [linux]
  run:
    - libgcc-ng  # [linux]
    - libgomp  # [linux]
    - libstdcxx-ng  # [linux]
    - libpng >=1.6.21,<1.7  # [linux]
    - xz  # [linux]
    - zlib  # [linux]
    - vc14_runtime  # [win]

test:
  requires:
    - python {{ tool_python }}.*
  files:
    - test_codecs.py  # [linux]
    - test_windows.py  # [win]
  commands:
    - python test_codecs.py  # [linux]
    - python test_windows.py  # [win]

about:
  license: BSD-3-Clause AND JasPer-2.0 AND IJG AND libtiff  # [linux]
  license: BSD-3-Clause AND Zlib  # [win]
  summary: OpenCV 3.1, its codecs and libzip, for CNTK's image reader

extra:
  unpack:
    wheel:
      - cntk/libs/libzip.so.4  # [linux]
      - cntk/libs/opencv_world310.dll  # [win]
      - cntk/libs/z*.dll  # [win]
    libzip:  # [win]
      - info/LICENSE.txt  # [win]
    opencv:
      - include/opencv2/core.hpp
{% for name in ("core", "imgproc", "imgcodecs") %}
      - lib/libopencv_{{ name }}.so.3.1  # [linux]
      - lib/libopencv_{{ name }}.so.3.1.0  # [linux]
{% endfor %}
