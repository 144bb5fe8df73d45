{% set catalog = load_file_data("../../catalog.yaml", from_recipe_dir=True) %}
{% set release = catalog.releases[cntk_release] %}

package:
  name: cntk-cudnn
  version: "{{ release.cudnn }}"

source:
  - url: "{{ source_cache }}/{{ release["win-64"].wheels.gpu.file }}"
    sha256: {{ release["win-64"].wheels.gpu.sha256 }}
    folder: wheel
  - url: "{{ source_cache }}/{{ catalog.sources.nvidia_licence.file }}"
    sha256: {{ catalog.sources.nvidia_licence.sha256 }}
    folder: licence

build:
  number: {{ build_number }}
  string: cntk{{ cntk_release | replace(".", "") }}_h{{ build_key }}_{{ build_number }}
  binary_relocation: false
  detect_binary_files_with_prefix: false
  script:
    - install -D -t "$PREFIX/Library/lib/cntk/deps" wheel/cntk/libs/cudnn64_7.dll
    - install -D -m 644 -t "$PREFIX/share/licenses/cntk-cudnn" licence/*.dist-info/License.txt "$RECIPE_DIR/NOTICE"

test:
  requires:
    - python

about:
  license: LicenseRef-NVIDIA-End-User-License-Agreement
  summary: The cuDNN that CNTK links, byte for byte
