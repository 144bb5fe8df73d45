{% set catalog = load_file_data("../catalog.yaml", from_recipe_dir=True) %}
{% set wheel = catalog.releases["2.7"]["linux-64"].wheels["3.6"] %}

package:
  name: cntk-opencv
  version: "3.1.0"

# The wheel's own OpenCV needs Ubuntu 16.04's libpng12 and libjpeg.so.8; conda-forge's build of
# the same version has codecs that can still be had. Only libzip comes from the wheel.
source:
  - url: "{{ source_cache }}/{{ wheel.file }}"
    sha256: {{ wheel.sha256 }}
    folder: wheel
{% for name in ("opencv", "jasper", "jpeg", "libtiff", "libzip") %}
  - url: "{{ source_cache }}/{{ catalog.sources[name].file }}"
    sha256: {{ catalog.sources[name].sha256 }}
    folder: {{ name }}
{% endfor %}

build:
  number: {{ build_number }}
  string: h{{ build_key }}_{{ build_number }}
  # build.sh sets each RUNPATH itself.
  binary_relocation: false
  detect_binary_files_with_prefix: false

requirements:
  build:
    - patchelf {{ patchelf }}.*
  run:
    - libgcc-ng
    - libgomp
    - libstdcxx-ng
    - libpng >=1.6.21,<1.7
    - xz
    - zlib

test:
  requires:
    - python {{ tool_python }}.*
  files:
    - test_codecs.py
  commands:
    - python test_codecs.py

about:
  license: BSD-3-Clause AND JasPer-2.0 AND IJG AND libtiff
  summary: OpenCV 3.1, its codecs and libzip, for CNTK's image reader
