# Written by `cntk-env envs` from recipes/catalog.yaml. Before you use it, run
#     cntk-env channel build --python 2.7 --platform win-64
# on Linux or in WSL2, then copy and register the channel: see docs/windows.md.
# Unregistered, `ourchannel` means whoever owns that name on the public host.
name: cntk-py27
channels:
  - ourchannel
  - conda-forge
dependencies:
  - python=2.7
  - cntk-gpu-stack=2.7
  - cntk-keras
  - pip
  - pip:
      - --prefer-binary
      - notebook==5.7.8
      - matplotlib==2.2.5
      - pandas==0.24.2
      - scikit-learn==0.20.4
      - pillow==6.2.2
      - send2trash==1.5.0
      - requests==2.25.1
