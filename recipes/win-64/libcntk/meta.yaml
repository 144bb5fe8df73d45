{% set catalog = load_file_data("../../catalog.yaml", from_recipe_dir=True) %}
{% set release = catalog.releases[cntk_release] %}
{% set wheel = release["win-64"].wheels["gpu" if device == "gpu" else "3.6"] %}

package:
  name: libcntk
  version: "{{ cntk_release }}"

source:
  - url: "{{ source_cache }}/{{ wheel.file }}"
    sha256: {{ wheel.sha256 }}
    folder: wheel

build:
  number: {{ build_number }}
  string: {{ device }}_h{{ build_key }}_{{ build_number }}
  binary_relocation: false
  detect_binary_files_with_prefix: false
{% if device == "gpu" %}
  # Whoever asks for cntk alone gets the small build.
  track_features:
    - cntk_gpu
{% endif %}
  # The wheel's nvml.dll is left out: it is a piece of driver 385.54, and fits no other.
  script:
    - install -D -t "$PREFIX/Library/bin" wheel/cntk/libs/Cntk.*.dll
    - install -D -m 644 -t "$PREFIX/share/licenses/libcntk" "$RECIPE_DIR/LICENSE.cntk"

requirements:
  run:
    - vc14_runtime
    - vcomp14
    - msmpi
    - cntk-mkl-dnn {{ release.mkl_dnn }}.*
    - cntk-opencv 3.1.*
{% if device == "gpu" %}
    - cntk-cuda-runtime {{ release.cuda }}.*
    - cntk-cudnn {{ release.cudnn }}.*
{% endif %}

test:
  requires:
    - python

about:
  home: https://github.com/microsoft/CNTK
  license: MIT
  summary: CNTK's native libraries, shared by all Pythons
