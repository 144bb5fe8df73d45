{% set catalog = load_file_data("../catalog.yaml", from_recipe_dir=True) %}
{% set current = catalog.cudas[cuda] %}
{% set wheel = catalog.releases[cntk_release].wheels[target_platform].gpu %}

package:
  name: cntk-cuda-bridge
  version: "{{ cuda }}"

source:
  - url: "{{ source_cache }}/{{ wheel.file }}"
    sha256: {{ wheel.sha256 }}
    folder: wheel
  - url: "{{ source_cache }}/{{ catalog.sources.nvidia_licence.file }}"
    sha256: {{ catalog.sources.nvidia_licence.sha256 }}
    folder: licence
  - path: "{{ inputs_source }}/runtime/cuda_bridge"
    folder: cuda_bridge

build:
  number: {{ build_number }}
  string: h{{ build_key }}_r{{ build_number }}
  # build.sh sets each RUNPATH itself, and NVIDIA's file must stay unmodified.
  binary_relocation: false
  detect_binary_files_with_prefix: false
  # They would hold each library to the headers' own minor version. The bridge needs no more than `run` says.
  ignore_run_exports_from:
{% for requirement in current.headers %}
    - {{ requirement.split()[0] }}
{% endfor %}
  script_env:
    - PYTHONS={{ catalog.pythons | join(" ") }}

requirements:
  build:
    - {{ compiler("c") }}
    - {{ stdlib("c") }}
    - patchelf {{ patchelf }}.*
  host:
{% for requirement in current.headers + current.libraries %}
    - {{ requirement }}
{% endfor %}
  run:
{% for requirement in current.libraries %}
    - {{ requirement }}
{% endfor %}
  run_constrained:
    # Their files have the same names.
    - cntk-cuda-runtime <0a0
    - cntk-cudnn <0a0

test:
  requires:
    - python {{ tool_python }}.*
    - pyelftools
  files:
    - test_symbols.py
  source_files:
    - wheel/cntk/libs/libCntk.Math-2.7.so
  commands:
    - env -i "$PREFIX/bin/python" test_symbols.py

about:
  license: MIT AND LicenseRef-NVIDIA-End-User-License-Agreement
  license_file: NOTICE
  summary: Leads CNTK's calls of CUDA 10's libraries to those of CUDA {{ cuda }}

extra:
  unpack:
    wheel:
      - cntk/libs/*Cntk.*
      - cntk/libs/libcudart*
