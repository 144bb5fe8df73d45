{% set catalog = load_file_data("../../catalog.yaml", from_recipe_dir=True) %}
{% set release = catalog.releases[cntk_release] %}

package:
  name: cntk-opencv
  version: "3.1.0"

source:
  - url: "{{ source_cache }}/{{ release["win-64"].wheels["3.6"].file }}"
    sha256: {{ release["win-64"].wheels["3.6"].sha256 }}
    folder: wheel
  - url: "{{ source_cache }}/{{ catalog.sources.opencv.file }}"
    sha256: {{ catalog.sources.opencv.sha256 }}
    folder: opencv
  - url: "{{ source_cache }}/{{ catalog.sources.libzip.file }}"
    sha256: {{ catalog.sources.libzip.sha256 }}
    folder: libzip

build:
  number: {{ build_number }}
  string: h{{ build_key }}_{{ build_number }}
  binary_relocation: false
  detect_binary_files_with_prefix: false
  script:
    - install -D -t "$PREFIX/Library/lib/cntk/deps" wheel/cntk/libs/{opencv_world310,zip,zlib}.dll
    - install -D -m 644 libzip/info/LICENSE.txt "$PREFIX/share/licenses/cntk-opencv/libzip.txt"
    - sed -n '1,/^\/\/M\*\//p' opencv/include/opencv2/core.hpp >"$PREFIX/share/licenses/cntk-opencv/opencv.txt"

requirements:
  run:
    - vc14_runtime

test:
  requires:
    - python

about:
  license: BSD-3-Clause AND Zlib
  summary: The OpenCV and libzip that CNTK's image reader links
