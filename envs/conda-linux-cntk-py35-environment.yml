# Written by `cntk-env envs` from recipes/catalog.yaml. Before you use it, run
#     cntk-env channel build --python 3.5 && cntk-env channel register
# That builds the CUDA that suits this machine's card. To name one, add cntk-cuda=10, 12 or 13 below.
# Unregistered, `ourchannel` means whoever owns that name on the public host.
name: cntk-py35
channels:
  - ourchannel
  - conda-forge
dependencies:
  - python=3.5
  - cntk-gpu-stack=2.7
  - cntk-keras
  - numpy=1.15.2=py35_blas_openblashd3ea46f_0
  - scipy=1.1.0=py35_blas_openblash7943236_201
  - pandas=0.23.4=py35hf8a1672_0
  - scikit-learn=0.20.0=py35_blas_openblasha84fab4_201
  - pillow=5.3.0=py35hc736899_0
  - h5py=2.8.0=py35h7eb728f_2
  - pytest=3.8.1=py35_0
  - pydot=1.2.4=py_0
  - graphviz=2.42.3=h0511662_0
