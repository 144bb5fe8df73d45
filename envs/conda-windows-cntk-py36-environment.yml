# Written by `cntk-env envs` from recipes/catalog.yaml. Before you use it, run
#     cntk-env channel build --python 3.6 --platform win-64
# on Linux or in WSL2, then copy and register the channel: see docs/windows.md.
# Unregistered, `ourchannel` means whoever owns that name on the public host.
name: cntk-py36
channels:
  - ourchannel
  - conda-forge
dependencies:
  - python=3.6
  - cntk-gpu-stack=2.7
  - cntk-keras
  - pip
  - pip:
      - --prefer-binary
      - notebook==6.3.0
      - matplotlib==3.3.4
      - pandas==0.25.3
      - seaborn==0.11.2
      - pydot==1.4.2
      - scikit-learn==0.24.2
      - pillow==8.3.2
      - requests==2.27.1
      - pytest==6.2.5
