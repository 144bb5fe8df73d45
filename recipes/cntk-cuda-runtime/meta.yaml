{% set catalog = load_file_data("../catalog.yaml", from_recipe_dir=True) %}
{% set release = catalog.releases[cntk_release] %}
{% set wheel = release.wheels[target_platform].gpu %}

package:
  name: cntk-cuda-runtime
  version: "{{ release.cuda }}"

source:
  - url: "{{ source_cache }}/{{ wheel.file }}"
    sha256: {{ wheel.sha256 }}
    folder: wheel
  - url: "{{ source_cache }}/{{ catalog.sources.nvidia_licence.file }}"
    sha256: {{ catalog.sources.nvidia_licence.sha256 }}
    folder: licence

build:
  number: {{ build_number }}
  string: cntk{{ cntk_release | replace(".", "") }}_h{{ build_key }}_r{{ build_number }}
  # NVIDIA allows its libraries to be passed on only unmodified.
  binary_relocation: false
  detect_binary_files_with_prefix: false
  script:
    - install -D -t "$PREFIX/lib/cntk/deps" wheel/cntk/libs/libcu{dart,blas,rand,sparse}.so.*  # [linux]
    - install -D -t "$PREFIX/Library/lib/cntk/deps" wheel/cntk/libs/cu{dart,blas,rand,sparse}64_*.dll  # [win]
    - install -D -m 644 -t "$PREFIX/share/licenses/cntk-cuda-runtime" licence/*.dist-info/License.txt "$RECIPE_DIR/NOTICE"

requirements:
  run:
    - libstdcxx-ng  # [linux]

test:
  requires:
    - python {{ tool_python }}.*
  files:
    - test_load.py
  commands:
    - python test_load.py

about:
  license: LicenseRef-NVIDIA-End-User-License-Agreement
  license_file: NOTICE
  summary: The CUDA runtime, cuBLAS, cuRAND and cuSPARSE that CNTK links, byte for byte

extra:
  unpack:
    wheel:
      - cntk/libs/*cudart*
      - cntk/libs/*cublas*
      - cntk/libs/*curand*
      - cntk/libs/*cusparse*
