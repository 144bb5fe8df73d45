{% set catalog = load_file_data("../catalog.yaml", from_recipe_dir=True) %}
{% set release = catalog.releases[cntk_release] %}
{% set wheel = release["linux-64"].wheels["gpu" if device == "gpu" else "3.6"] %}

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
  # build.sh sets each RUNPATH itself.
  binary_relocation: false
  detect_binary_files_with_prefix: false
{% if device == "gpu" %}
  # Whoever asks for cntk alone gets the small build.
  track_features:
    - cntk_gpu
{% endif %}

requirements:
  build:
    - {{ compiler("c") }}
    - {{ stdlib("c") }}
    - patchelf {{ patchelf }}.*
  run:
    - libstdcxx-ng
    - cntk-mkl-dnn {{ release.mkl_dnn }}.*
    - cntk-openmpi
    - cntk-opencv 3.1.*
{% if device == "gpu" %}
    - cntk-cuda-runtime {{ release.cuda }}.*
    - cntk-cudnn {{ release.cudnn }}.*
    - cntk-nccl {{ release.nccl }}.*
{% endif %}

test:
  requires:
    - python {{ tool_python }}.*
  files:
    - test_load.py
  commands:
    - env -i "$PREFIX/bin/python" test_load.py {{ cntk_release }}

about:
  home: https://github.com/microsoft/CNTK
  license: MIT
  summary: CNTK's native libraries, shared by all Pythons
