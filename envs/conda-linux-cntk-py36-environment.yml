# Written by `cntk-env envs` from recipes/catalog.yaml. Before you use it, run
#     cntk-env channel build --python 3.6 && cntk-env channel register
# That builds the CUDA that suits this machine's card. To name one, add cntk-cuda=10, 12 or 13 below.
# Unregistered, `ourchannel` means whoever owns that name on the public host.
name: cntk-py36
channels:
  - ourchannel
  - conda-forge
dependencies:
  - python=3.6
  - cntk-gpu-stack=2.7
  - cntk-keras
  - numpy=1.19.5=py36hfc0c790_2
  - scipy=1.5.3=py36h81d768a_1
  - notebook=6.3.0=py36h5fab9bb_0
  - matplotlib-base=3.3.4=py36hd391965_0
  - pandas=0.25.3=py36hb3f55d8_0
  - seaborn-base=0.11.2=pyhd8ed1ab_0
  - pydot=1.4.2=py36h5fab9bb_0
  - scikit-learn=0.24.2=py36hc89565f_1
  - pillow=8.3.2=py36h676a545_0
  - h5py=2.10.0=nompi_py36h4510012_106
  - requests=2.28.1=pyhd8ed1ab_0
  - pytest=6.2.5=py36h5fab9bb_0
