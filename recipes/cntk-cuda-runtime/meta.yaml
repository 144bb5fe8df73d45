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
  - path: "{{ inputs_source }}/recipes/shared"
    folder: shared

build:
  number: {{ build_number }}
  script: PYTHONPATH=shared "$SYS_PYTHON" "$RECIPE_DIR/build.py"
  string: cntk{{ cntk_release | replace(".", "") }}_h{{ build_key }}_r{{ build_number }}
  # NVIDIA allows its libraries to be passed on only unmodified.
  binary_relocation: false
  detect_binary_files_with_prefix: false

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
