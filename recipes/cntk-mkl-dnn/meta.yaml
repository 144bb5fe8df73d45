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

build:
  number: {{ build_number }}
  string: cntk{{ cntk_release | replace(".", "") }}_h{{ build_key }}_r{{ build_number }}
  # Intel allows its libraries to be passed on only unmodified.
  binary_relocation: false
  detect_binary_files_with_prefix: false
  # No binary of CNTK imports a symbol of mkldnn: MKLML is all that it links.
  script:
    - install -D -t "$PREFIX/lib/cntk/deps" wheel/cntk/libs/{libmklml_intel.so,libiomp5.so}  # [linux]
    - install -D -t "$PREFIX/Library/lib/cntk/deps" wheel/cntk/libs/{mklml,libiomp5md}.dll  # [win]
    - install -D -m 644 -t "$PREFIX/share/licenses/cntk-mkl-dnn" licence/*.dist-info/LICENSE.txt

requirements:
  run:
    - libgcc-ng  # [linux]
    - cntk-msvcr120  # [win]

test:
  requires:
    - python {{ tool_python }}.*
  files:
    - test_product.py
  commands:
    - python test_product.py

about:
  license: LicenseRef-Intel-Simplified-Software-License
  license_file: licence/mkl_include-2018.0.3.dist-info/LICENSE.txt
  summary: The MKLML libraries of the MKL-DNN release that CNTK links, byte for byte

extra:
  unpack:
    wheel:
      - cntk/libs/*mklml*
      - cntk/libs/libiomp5*
