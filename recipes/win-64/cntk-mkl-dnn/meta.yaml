{% set catalog = load_file_data("../../catalog.yaml", from_recipe_dir=True) %}
{% set release = catalog.releases[cntk_release] %}

package:
  name: cntk-mkl-dnn
  version: "{{ release.mkl_dnn }}"

source:
  - url: "{{ source_cache }}/{{ release["win-64"].wheels["3.6"].file }}"
    sha256: {{ release["win-64"].wheels["3.6"].sha256 }}
    folder: wheel
  - url: "{{ source_cache }}/{{ catalog.sources.mkl_include.file }}"
    sha256: {{ catalog.sources.mkl_include.sha256 }}
    folder: licence

build:
  number: {{ build_number }}
  string: cntk{{ cntk_release | replace(".", "") }}_h{{ build_key }}_{{ build_number }}
  binary_relocation: false
  detect_binary_files_with_prefix: false
  # None of CNTK's DLLs imports mkldnn.dll.
  script:
    - install -D -t "$PREFIX/Library/lib/cntk/deps" wheel/cntk/libs/{mklml,libiomp5md}.dll
    - install -D -m 644 -t "$PREFIX/share/licenses/cntk-mkl-dnn" licence/*.dist-info/LICENSE.txt

requirements:
  run:
    - cntk-msvcr120

test:
  requires:
    - python

about:
  license: LicenseRef-Intel-Simplified-Software-License
  summary: The MKLML libraries of the MKL-DNN release that CNTK links, byte for byte
