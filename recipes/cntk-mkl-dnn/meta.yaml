{% set catalog = load_file_data("../catalog.yaml", from_recipe_dir=True) %}
{% set release = catalog.releases[cntk_release] %}
{% set wheel = release.wheels[target_platform]["3.6"] %}

package:
  name: cntk-mkl-dnn
  version: "{{ release.mkl_dnn }}"

source:
  - url: "{{ source_cache }}/{{ wheel.file }}"
    sha256: {{ wheel.sha256 }}
    folder: wheel
  - url: "{{ source_cache }}/{{ catalog.sources.mkl_include.file }}"
    sha256: {{ catalog.sources.mkl_include.sha256 }}
    folder: licence
  - path: "{{ inputs_source }}/runtime/native/onednn"  # [linux]
    folder: onednn  # [linux]
  - path: "{{ inputs_source }}/recipes/shared"  # [win]
    folder: shared  # [win]

build:
  number: {{ build_number }}
  string: cntk{{ cntk_release | replace(".", "") }}_h{{ build_key }}_r{{ build_number }}
  # Intel allows its libraries to be passed on only unmodified.
  binary_relocation: false
  detect_binary_files_with_prefix: false

requirements:
  build:  # [linux]
    - {{ compiler("c") }}  # [linux]
    - {{ stdlib("c") }}  # [linux]
    - onednn =={{ onednn_build }}  # [linux]
    - patchelf {{ patchelf }}.*  # [linux]
  run:
    - libgcc-ng  # [linux]
    - libstdcxx-ng >=14  # [linux]
    - cntk-msvcr120  # [win]

test:
  requires:
    - python {{ tool_python }}.*
  files:
    - test_product.py
  commands:
    - python test_product.py

about:
  license: LicenseRef-Intel-Simplified-Software-License AND Apache-2.0
  license_file: licence/mkl_include-2018.0.3.dist-info/LICENSE.txt
  summary: The MKLML that CNTK links, byte for byte, and on Linux oneDNN, as MKL-DNN is now called

extra:
  unpack:
    wheel:
      - cntk/libs/*mklml*
      - cntk/libs/libiomp5*
