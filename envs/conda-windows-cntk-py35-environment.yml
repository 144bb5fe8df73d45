# Written by `cntk-env envs` from recipes/catalog.yaml. Before you use it, run
#     cntk-env channel build --python 3.5 --platform win-64
# on Linux or in WSL2, then copy and register the channel: see docs/windows.md.
# Unregistered, `ourchannel` means whoever owns that name on the public host.
name: cntk-py35
channels:
  - ourchannel
  - conda-forge
dependencies:
  - python=3.5
  - cntk-gpu-stack=2.7
  - cntk-keras
  - pip
  - pip:
      - --prefer-binary
      - notebook==6.2.0
      - matplotlib==3.0.3
      - pandas==0.24.2
      - scikit-learn==0.22.2.post1
      - pillow==7.2.0
      - requests==2.25.1
