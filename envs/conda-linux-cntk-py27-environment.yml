# Written by `cntk-env envs` from recipes/catalog.yaml. Before you use it, run
#     cntk-env channel build --python 2.7 && cntk-env channel register
# That builds the CUDA that suits this machine's card. To name one, add cntk-cuda=10, 12 or 13 below.
# Unregistered, `ourchannel` means whoever owns that name on the public host.
name: cntk-py27
channels:
  - ourchannel
  - conda-forge
dependencies:
  - python=2.7
  - cntk-gpu-stack=2.7
  - cntk-keras
  - numpy=1.16.5=py27h95a1406_0
  - scipy=1.2.1=py27h921218d_2
  - notebook=5.7.8=py27_1
  - matplotlib-base=2.2.5=py27h250f245_1
  - pandas=0.24.2=py27hb3f55d8_0
  - scikit-learn=0.20.3=py27ha8026db_1
  - pillow=6.2.1=py27hd70f55b_1
  - h5py=2.10.0=nompi_py27h513d04c_102
  - requests=2.25.1=pyhd3deb0d_0
  - pytest=4.6.4=py27_0
  - pydot=1.2.4=py_0
  - graphviz=2.42.3=h6939c30_2
