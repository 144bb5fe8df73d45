{% set catalog = load_file_data("../catalog.yaml", from_recipe_dir=True) %}
{% set release = catalog.releases[cntk_release] %}
{% set cuda = catalog.cudas[release.cuda] %}
{% set has_choice = device == "gpu" and "bridges" in release and target_platform == "linux-64" %}
{% set wheel = release.wheels[target_platform]["gpu" if device == "gpu" else "3.6"] %}
{% set zig = catalog.sources["zig_" ~ build_platform] %}

package:
  name: libcntk
  version: "{{ cntk_release }}"

source:
  - url: "{{ source_cache }}/{{ wheel.file }}"
    sha256: {{ wheel.sha256 }}
    folder: wheel
  - path: "{{ inputs_source }}/runtime/native"
    folder: native
  - path: "{{ inputs_source }}/runtime/gpu_access"
    folder: gpu_access
  - path: "{{ inputs_source }}/recipes/shared"  # [win]
    folder: shared  # [win]
  - url: "{{ source_cache }}/{{ zig.file }}"  # [win]
    sha256: {{ zig.sha256 }}  # [win]
    folder: zig  # [win]

build:
  number: {{ build_number }}
  string: {{ device }}_h{{ build_key }}_r{{ build_number }}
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
    - {{ compiler("c") }}  # [linux]
    - {{ compiler("cxx") }}  # [linux]
    - {{ stdlib("c") }}  # [linux]
    - make  # [linux]
    - onednn =={{ onednn_build }}  # [linux]
    - patchelf {{ patchelf }}.*  # [linux]
  run:
    - libstdcxx-ng  # [linux]
    - vc14_runtime  # [win]
    - vcomp14  # [win]
    - msmpi  # [win]
    - cntk-mkl-dnn {{ release.mkl_dnn }}.* cntk{{ cntk_release | replace(".", "") }}_*
    - cntk-openmpi  # [linux]
    - cntk-opencv 3.1.*
{% if has_choice %}
    - cntk-cuda
{% elif device == "gpu" %}
    - cntk-cuda-runtime {{ release.cuda }}.*
    - cntk-cudnn {{ cuda.cudnn }}.*
    - cntk-nccl {{ cuda.nccl }}.*  # [linux]
{% endif %}

test:
  requires:
    - python {{ tool_python }}.*
  files:
    - test_load.py  # [linux]
    - test_windows.py  # [win]
  commands:
    - python test_windows.py  # [win]
    - env -i "$PREFIX/bin/python" test_load.py {{ cntk_release }}  # [linux]

about:
  home: https://github.com/microsoft/CNTK
  license: MIT
  summary: CNTK's native libraries, shared by all Pythons

extra:
  unpack:
    wheel:
      - cntk/libs/*Cntk.*
      - cntk/libs/libiomp5*
    zig:  # [win]
      - ziglang/zig*  # [win]
      - ziglang/lib/libcxx/*  # [win]
      - ziglang/lib/include/*  # [win]
      - ziglang/lib/libc/include/any-windows-any/*  # [win]
