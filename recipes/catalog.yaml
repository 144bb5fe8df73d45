# What exists. The recipes, envs/, the doctor and the tables in docs/ derive from this file.
defaults: {release: "2.7", python: "3.6"}

platforms: [linux-64, win-64]

# wheel:    the Python of Microsoft's wheel that supplies the extension; theirs stop at 3.6
# abi:      the tag of this Python's wheels
# runner:   the sources that `check --suite` runs CNTK's tests with
# pillow:   the wheel of Pillow, which those tests import
# requires: what the cntk package needs on Linux, beside the Python itself
# full:     what `create --full` and envs/ add
# releases: the releases that are built for it, if not all
# patches:  those of cntk/patches that it needs, beside the release's
# windows:  what CNTK needs there. It comes from PyPI, whose numpy and scipy are built on OpenBLAS:
#           conda-forge's bring a second MKL and OpenMP runtime.
#   packages:    each becomes a conda package of that name
#   kernel:      this Python's own parts of cntk-ipykernel
#   full:        what `create --full` and envs/ add with pip
#   interpreter: conda-forge's packages that make up `python`, where its own cannot be installed
pythons:
  "3.6":
    wheel: "3.6"
    abi: cp36m
    runner: [pytest, py]
    pillow:
      file: Pillow-8.1.2-cp36-cp36m-manylinux1_x86_64.whl
      sha256: 5762ebb4436f46b566fc6351d67a9b5386b5e5de4e58fdaa18a1c83e0e20f1a8
    requires: ["python_abi 3.6.* *_cp36m", "numpy >=1.14,<1.20", "scipy >=1.1"]
    full:
      - numpy=1.19.5=py36hfc0c790_2
      - scipy=1.5.3=py36h81d768a_1
      - notebook=6.3.0=py36h5fab9bb_0
      - matplotlib-base=3.3.4=py36hd391965_0
      - pandas=0.25.3=py36hb3f55d8_0  # the last with as_matrix, which the tutorials call
      - seaborn-base=0.11.2=pyhd8ed1ab_0
      - pydot=1.4.2=py36h5fab9bb_0
      - scikit-learn=0.24.2=py36hc89565f_1
      - pillow=8.3.2=py36h676a545_0
      - h5py=2.10.0=nompi_py36h4510012_106
      - requests=2.28.1=pyhd8ed1ab_0
      - pytest=6.2.5=py36h5fab9bb_0  # the tutorials import cntk.tests
    windows:
      full:
        - notebook==6.3.0
        - matplotlib==3.3.4
        - pandas==0.25.3
        - seaborn==0.11.2
        - pydot==1.4.2
        - scikit-learn==0.24.2
        - pillow==8.3.2
        - requests==2.27.1
        - pytest==6.2.5
      packages:
        setuptools: &setuptools  # for pip; conda-forge's mirrors may have none for an old Python
          file: setuptools-44.1.1-py2.py3-none-any.whl
          sha256: 27a714c09253134e60a6fa68130f78c7037e5562c4f21f8f318f2ae900d152d5
        numpy:
          file: numpy-1.19.5-cp36-cp36m-win_amd64.whl
          sha256: dbd18bcf4889b720ba13a27ec2f2aac1981bd41203b3a3b27ba7a33f88ae4827
        scipy:
          file: scipy-1.5.4-cp36-cp36m-win_amd64.whl
          sha256: 65923bc3809524e46fb7eb4d6346552cbb6a1ffc41be748535aa502a2e3d3389
        h5py:
          file: h5py-2.10.0-cp36-cp36m-win_amd64.whl
          sha256: bffbc48331b4a801d2f4b7dac8a72609f0b10e6e516e5c480a3e3241e091c878
        pyyaml:
          file: PyYAML-5.3.1-cp36-cp36m-win_amd64.whl
          sha256: 69f00dca373f240f842b2931fb2c7e14ddbacd1397d57157a9b005a6a9942648
      kernel:
        - file: pyzmq-19.0.2-cp36-cp36m-win_amd64.whl
          sha256: 99cc0e339a731c6a34109e5c4072aaa06d8e32c0b93dc2c2d90345dd45fa196c
        - file: tornado-6.1-cp36-cp36m-win_amd64.whl
          sha256: cc0ee35043162abbf717b7df924597ade8e5395e7b66d18270116f8745ceb795
  "3.5":
    wheel: "3.5"
    abi: cp35m
    runner: [pytest, py]
    pillow:
      file: Pillow-7.2.0-cp35-cp35m-manylinux1_x86_64.whl
      sha256: 8dad18b69f710bf3a001d2bf3afab7c432785d94fcf819c16b5207b1cfd17d38
    # numpy's OpenBLAS links libgfortran.so.3, and accepts later packages that no longer hold it.
    requires: ["numpy >=1.15,<1.16", "scipy >=1.1", "libgfortran 3.*"]
    full:
      - numpy=1.15.2=py35_blas_openblashd3ea46f_0
      - scipy=1.1.0=py35_blas_openblash7943236_201
      - pandas=0.23.4=py35hf8a1672_0
      - scikit-learn=0.20.0=py35_blas_openblasha84fab4_201
      - pillow=5.3.0=py35hc736899_0
      - h5py=2.8.0=py35h7eb728f_2
      - pytest=3.8.1=py35_0
      - pydot=1.2.4=py_0
      - graphviz=2.42.3=h0511662_0
    windows:
      full:
        - notebook==6.2.0
        - matplotlib==3.0.3
        - pandas==0.24.2
        - scikit-learn==0.22.2.post1
        - pillow==7.2.0
        - requests==2.25.1
      packages:
        setuptools: *setuptools
        numpy:
          file: numpy-1.18.5-cp35-cp35m-win_amd64.whl
          sha256: 965df25449305092b23d5145b9bdaeb0149b6e41a77a7d728b1644b3c99277c1
        scipy:
          file: scipy-1.4.1-cp35-cp35m-win_amd64.whl
          sha256: a1aae70d52d0b074d8121333bc807a485f9f1e6a69742010b33780df2e60cfe0
        h5py:
          file: h5py-2.10.0-cp35-cp35m-win_amd64.whl
          sha256: 6998be619c695910cb0effe5eb15d3a511d3d1a5d217d4bd0bebad1151ec2262
        pyyaml:
          file: PyYAML-5.3.1-cp35-cp35m-win_amd64.whl
          sha256: cc8955cfbfc7a115fa81d85284ee61147059a753344bc51098f3ccd69b0d7e0c
      kernel:
        - file: pyzmq-19.0.2-cp35-cp35m-win_amd64.whl
          sha256: 5120c64646e75f6db20cc16b9a94203926ead5d633de9feba4f137004241221d
        - file: tornado-6.1-cp35-cp35m-win_amd64.whl
          sha256: fa2ba70284fa42c2a5ecb35e322e68823288a4251f9ba9cc77be04ae15eada68
  "2.7":
    wheel: "2.7"
    abi: cp27mu
    runner: [pytest, py]
    pillow:
      file: Pillow-6.2.2-cp27-cp27mu-manylinux1_x86_64.whl
      sha256: e3a797a079ce289e59dbd7eac9ca3bf682d52687f718686857281475b7ca8e6a
    requires: ["numpy >=1.16,<1.17", "scipy >=1.2", "enum34"]
    full:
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
    windows:
      full:
        - notebook==5.7.8
        - matplotlib==2.2.5
        - pandas==0.24.2
        - scikit-learn==0.20.4
        - pillow==6.2.2
        - send2trash==1.5.0  # pip takes a later one, which Python 2.7 cannot build
        - requests==2.25.1
      interpreter:
        - file: win-64/python-2.7.15-h2880e7c_1011_cpython.tar.bz2
          sha256: eb57f53a5c3dbdc5831728673088fa5401d7a1b59b7788915856940b58720d49
        - file: win-64/vs2008_runtime-9.0.30729.6161-0.tar.bz2
          sha256: 5fe2fc1fea05e33560b414792ef9b3107c5471a6554e35195f3b79c4b08b1c13
      packages:
        setuptools: *setuptools
        numpy:
          file: numpy-1.16.6-cp27-cp27m-win_amd64.whl
          sha256: 7a5a1f49a643aa1ab3e0579da0a48b8a48ea4369eb63c5065459d0a37f430237
        scipy:
          file: scipy-1.2.3-cp27-cp27m-win_amd64.whl
          sha256: 8533e8c2e467eed913a0aa4fac09c9fb824f32d1ab1121db3a50845f9b347825
        h5py:
          file: h5py-2.10.0-cp27-cp27m-win_amd64.whl
          sha256: 13c87efa24768a5e24e360a40e0bc4c49bcb7ce1bb13a3a7f9902cec302ccd36
        pyyaml:
          file: PyYAML-5.3.1-cp27-cp27m-win_amd64.whl
          sha256: 240097ff019d7c70a4922b6869d8a86407758333f02203e0fc6ff79c5dcede76
        enum34:
          file: enum34-1.1.10-py2-none-any.whl
          sha256: a98a201d6de3f2ab3db284e70a33b0f896fbf35f8086594e8c9e74b909058d53
      kernel:
        - file: backports.functools_lru_cache-1.6.4-py2.py3-none-any.whl
          sha256: dbead04b9daa817909ec64e8d2855fb78feafe0b901d4568758e3a60559d8978
        - file: backports.shutil_get_terminal_size-1.0.0-py2.py3-none-any.whl
          sha256: 0975ba55054c15e346944b38956a4c9cbee9009391e41b86c68990effb8c1f64
        - file: backports_abc-0.5-py2.py3-none-any.whl
          sha256: 52089f97fe7a9aa0d3277b220c1d730a85aefd64e1b2664696fe35317c5470a7
        - file: futures-3.3.0-py2-none-any.whl
          sha256: 49b3f5b064b6e3afc3316421a3f25f66c137ae88f068abbf72830170033c5e16
        - file: ipykernel-4.10.1-py2-none-any.whl
          sha256: 1eee8df3cc0950373614127c67eee245c9029b40b3b230527a9a5f3b93dc6465
        - file: ipython-5.10.0-py2-none-any.whl
          sha256: 68eb2d70595ea5c3f9f5f8f562c9119e86b0f84de3e5d23407a142cb2a73ba11
        - file: pathlib2-2.3.5-py2.py3-none-any.whl
          sha256: 0ec8205a157c80d7acc301c0b18fbd5d44fe655968f5d947b6ecef5290fc35db
        - file: prompt_toolkit-1.0.18-py2-none-any.whl
          sha256: f7eec66105baf40eda9ab026cd8b2e251337eea8d111196695d82e0c5f0af852
        - file: Pygments-2.5.2-py2.py3-none-any.whl
          sha256: 2a3fe295e54a20164a9df49c75fa58526d3be48e14aceba6d6b1e8ac0bfd6f1b
        - file: pyzmq-19.0.2-cp27-cp27m-win_amd64.whl
          sha256: 0a422fc290d03958899743db091f8154958410fc76ce7ee0ceb66150f72c2c97
        - file: scandir-1.10.0-cp27-cp27m-win_amd64.whl
          sha256: cb925555f43060a1745d0a321cca94bcea927c50114b623d73179189a4e100ac
        - file: singledispatch-3.4.0.3-py2.py3-none-any.whl
          sha256: 833b46966687b3de7f438c761ac475213e53b306740f1abfaa86e1d1aae56aa8
        - file: tornado-5.1.1.tar.gz
          sha256: 4e5158d97583502a7e2739951553cbd88a72076f152b4b11b64b9a10c4c49409
  "3.10":
    wheel: "3.6"
    abi: cp310
    releases: ["2.7"]
    patches: [current-python]
    runner: [pytest7, iniconfig, packaging, pluggy, exceptiongroup, tomli]
    pillow:
      file: pillow-10.4.0-cp310-cp310-manylinux_2_28_x86_64.whl
      sha256: a985e028fc183bf12a77a8bbf36318db4238a3ded7fa9df1b9a133f1cb79f8fc
    requires: ["python_abi 3.10.* *_cp310", "numpy >=1.26,<3", "scipy >=1.11"]
    full:
      - numpy=2.2.6=py310hefbff90_0
      - scipy=1.15.2=py310h1d65ade_0
      - notebook=7.6.2=pyhcf101f3_0
      - matplotlib-base=3.10.9=py310hfde16b3_0
      - pandas=2.3.3=py310h0158d43_2
      - scikit-learn=1.7.2=py310h228f341_0
      - pillow=12.3.0=py310h5a73078_0
      - h5py=3.16.0=nompi_py310h9313953_104
      - requests=2.34.2=pyhcf101f3_0
      - pydot=4.0.1=pyhcf101f3_2
      - pytest=9.1.1=pyhc364b38_2
      - seaborn-base=0.13.2=pyhd8ed1ab_3
  "3.11":
    wheel: "3.6"
    abi: cp311
    releases: ["2.7"]
    patches: [current-python]
    runner: [pytest7, iniconfig, packaging, pluggy]
    pillow:
      file: pillow-10.4.0-cp311-cp311-manylinux_2_28_x86_64.whl
      sha256: 76a911dfe51a36041f2e756b00f96ed84677cdeb75d25c767f296c1c1eda1319
    requires: ["python_abi 3.11.* *_cp311", "numpy >=1.26,<3", "scipy >=1.11"]
    full:
      - numpy=2.4.6=py311h2e04523_0
      - scipy=1.17.1=py311hbe70eeb_1
      - notebook=7.6.3=pyh5ded981_0
      - matplotlib-base=3.11.2=py311hfea5af0_1
      - pandas=3.0.6=np2py311h1e9b377_0
      - scikit-learn=1.9.1=np2py311h1e9b377_1
      - pillow=12.3.0=py311hf303fd3_4
      - h5py=3.16.0=nompi_py311h73d0c7d_105
      - requests=2.34.2=pyhcf101f3_0
      - pydot=4.0.1=pyhcf101f3_2
      - pytest=9.1.1=pyhc364b38_2
      - seaborn-base=0.13.2=pyhd8ed1ab_3
  "3.12":
    wheel: "3.6"
    abi: cp312
    releases: ["2.7"]
    patches: [current-python]
    runner: [pytest7, iniconfig, packaging, pluggy]
    pillow:
      file: pillow-12.0.0-cp312-cp312-manylinux_2_27_x86_64.manylinux_2_28_x86_64.whl
      sha256: b87843e225e74576437fd5b6a4c2205d422754f84a06942cfaf1dc32243e45a8
    requires: ["python_abi 3.12.* *_cp312", "numpy >=1.26,<3", "scipy >=1.11"]
    full:
      - numpy=2.5.4=py312he827f4e_0
      - scipy=1.18.1=py312h106c528_1
      - notebook=7.6.3=pyh5ded981_0
      - matplotlib-base=3.11.2=py312hfe9aac7_1
      - pandas=3.0.6=np2py312h91ec553_0
      - scikit-learn=1.9.1=np2py312h91ec553_1
      - pillow=12.3.0=py312h38079b3_4
      - h5py=3.16.0=nompi_py312h7082e50_105
      - requests=2.34.2=pyhcf101f3_0
      - pydot=4.0.1=pyhcf101f3_2
      - pytest=9.1.1=pyhc364b38_2
      - seaborn-base=0.13.2=pyhd8ed1ab_3
  "3.13":
    wheel: "3.6"
    abi: cp313
    releases: ["2.7"]
    patches: [current-python]
    runner: [pytest7, iniconfig, packaging, pluggy]
    pillow:
      file: pillow-12.0.0-cp313-cp313-manylinux_2_27_x86_64.manylinux_2_28_x86_64.whl
      sha256: f4f1231b7dec408e8670264ce63e9c71409d9583dd21d32c163e25213ee2a344
    requires: ["python_abi 3.13.* *_cp313", "numpy >=1.26,<3", "scipy >=1.11"]
    full:
      - numpy=2.5.4=py313hb5f73ae_0
      - scipy=1.18.1=py313he2a5f1a_1
      - notebook=7.6.3=pyh5ded981_0
      - matplotlib-base=3.11.2=py313he85fb2c_1
      - pandas=3.0.6=np2py313h4900a6c_0
      - scikit-learn=1.9.1=np2py313h4900a6c_1
      - pillow=12.3.0=py313h3b26573_4
      - h5py=3.16.0=nompi_py313hce4e9db_105
      - requests=2.34.2=pyhcf101f3_0
      - pydot=4.0.1=pyhcf101f3_2
      - pytest=9.1.1=pyhc364b38_2
      - seaborn-base=0.13.2=pyhd8ed1ab_3
  "3.14":
    wheel: "3.6"
    abi: cp314
    releases: ["2.7"]
    patches: [current-python]
    runner: [pytest7, iniconfig, packaging, pluggy]
    pillow:
      file: pillow-12.0.0-cp314-cp314-manylinux_2_27_x86_64.manylinux_2_28_x86_64.whl
      sha256: c98fa880d695de164b4135a52fd2e9cd7b7c90a9d8ac5e9e443a24a95ef9248e
    requires: ["python_abi 3.14.* *_cp314", "numpy >=1.26,<3", "scipy >=1.11"]
    full:
      - numpy=2.5.5=py314hd3a7d6b_0
      - scipy=1.18.1=py314h36f0660_1
      - notebook=7.6.3=pyh5ded981_0
      - matplotlib-base=3.11.2=py314h9124352_1
      - pandas=3.0.6=np2py314h9e1d7c2_0
      - scikit-learn=1.9.0=np2py314hf09ca88_0
      - pillow=12.3.0=py314h50bfbbb_4
      - h5py=3.16.0=nompi_py314h77fd174_104
      - requests=2.34.2=pyhcf101f3_0
      - pydot=4.0.1=pyhcf101f3_2
      - pytest=9.1.1=pyhc364b38_2
      - seaborn-base=0.13.2=pyhd8ed1ab_3

# The CUDA runtimes. The compute capabilities are from cuobjdump: the oldest that has any code, and
# the newest that cuBLAS and cuDNN hold compiled code for. The drivers are the oldest that work.
# Those that cntk-cuda-bridge leads to also have:
#   libraries, headers: conda-forge's packages
#   wheels:             NVIDIA's own wheels of those libraries
#   families:           one capability of each family of cards, whose code the whole family runs
cudas:
  "13":
    cudnn: "9"
    nccl: "2"
    oldest_capability: "7.5"
    native_capability: "12.1"
    drivers: {linux-64: "580.65"}
    families: &families ["8.0", "9.0", "10.0", "12.0"]
    headers: &headers [libcublas-dev, libcudnn-dev, libcurand-dev, libcusparse-dev]
    libraries: ["cuda-version >=13,<14", libcublas, "libcudnn >=9.10,<10", libcurand, libcusparse,
                "nccl >=2.26,<3", libnvjitlink, libnvfatbin]
    wheels: [nvidia-cublas==13.*, nvidia-cudnn-cu13==9.*, nvidia-curand==10.4.*,
             "nvidia-cusparse>=12.6,<13", nvidia-nccl-cu13==2.*, nvidia-nvjitlink==13.*,
             nvidia-nvfatbin==13.*, nvidia-cuda-nvrtc==13.*]
  "12":
    cudnn: "9"
    nccl: "2"
    oldest_capability: "7.0"
    native_capability: "12.1"
    drivers: {linux-64: "525.60"}
    families: *families
    headers: *headers
    # cuDNN 9.11 dropped Volta.
    libraries: ["cuda-version >=12.9,<13", libcublas, "libcudnn >=9.10,<9.11", libcurand, libcusparse,
                "nccl >=2.26,<3", libnvjitlink, libnvfatbin]
    wheels: [nvidia-cublas-cu12==12.9.*, nvidia-cudnn-cu12==9.10.*, nvidia-curand-cu12==10.3.*,
             nvidia-cusparse-cu12==12.5.*, nvidia-nccl-cu12==2.*, nvidia-nvjitlink-cu12==12.9.*,
             nvidia-nvfatbin-cu12==12.9.*, nvidia-cuda-nvrtc-cu12==12.9.*]
  "10.0":
    cudnn: "7.3.1"
    nccl: "2.3.5"
    oldest_capability: "3.0"
    native_capability: "7.5"
    drivers: {linux-64: "410.48", win-64: "411.31"}
  "9.0":
    cudnn: "7.0.4"
    nccl: "2.1.2"
    oldest_capability: "3.0"
    native_capability: "7.0"
    drivers: {linux-64: "384.81", win-64: "385.54"}

# CNTK's releases, newest first, with Microsoft's wheels by platform and Python.
# The CPU and GPU wheels of a release differ only under cntk/libs, and the wheels for different
# Pythons only in the extension, so one GPU wheel serves every Python.
# bridges: the other CUDAs that it can use on Linux, the preferred one first
releases:
  "2.7":
    mkl_dnn: "0.14"
    cuda: "10.0"
    bridges: ["13", "12"]
    patches: [no-false-warnings, keep-library-path, sparse-data]
    wheels:
      linux-64:
        "3.6":
          file: cntk-2.7.post2-cp36-cp36m-manylinux1_x86_64.whl
          sha256: 71133245e10cdc1eca0b44b5fe241b2c97d0c16b8e12425896541a94ab1b5589
        "3.5":
          file: cntk-2.7.post2-cp35-cp35m-manylinux1_x86_64.whl
          sha256: 97506d3c658ccc589a106f29489a70043a29d4af633df390929b9e23ffc2fab4
        "2.7":
          file: cntk-2.7.post2-cp27-cp27mu-manylinux1_x86_64.whl
          sha256: 3b9e25e29ca3705c124cd9676ecf5e4919792ae09c12a9ef4fa5fdc5049d531a
        gpu:
          file: cntk_gpu-2.7.post2-cp36-cp36m-manylinux1_x86_64.whl
          sha256: 6954c67b71aa637eb661df720ec72429b3298de9f14f67bfa7ce89752cfccc0d
      win-64:
        "3.6":
          file: cntk-2.7.post2-cp36-cp36m-win_amd64.whl
          sha256: 3351add67b5042571e4498bb06788977fa66a86e178528bbe563dc2c1b1c0927
        "3.5":
          file: cntk-2.7.post2-cp35-cp35m-win_amd64.whl
          sha256: 8a572306a1cf607b18721d91c64c927d95f4996d7406e0bef10c957e0acae1b7
        "2.7":
          file: cntk-2.7.post2-cp27-cp27m-win_amd64.whl
          sha256: 3bb35453fba59f659d3c1eaf88876b6f14ed85a32bf9e100311e48cfb8aaf768
        gpu:
          file: cntk_gpu-2.7.post2-cp36-cp36m-win_amd64.whl
          sha256: d1df818a54195e55d5dd8ba1d2798484d300e44f1d2b2bab802c8073327319ff
  "2.6":
    mkl_dnn: "0.14"
    cuda: "9.0"
    patches: [no-false-warnings]
    wheels:
      linux-64:
        "3.6":
          file: cntk-2.6-cp36-cp36m-manylinux1_x86_64.whl
          sha256: 24a3c30b5a49d4b71008b243ee4a040a85b3937965294302cf0a75db593a6d2b
        "3.5":
          file: cntk-2.6-cp35-cp35m-manylinux1_x86_64.whl
          sha256: e2331802e3d7f134449c29a43343566f7d6d9d26dcecc316a1e8adf3a0c7bfc8
        "2.7":
          file: cntk-2.6-cp27-cp27mu-manylinux1_x86_64.whl
          sha256: 6a0244dee2e1b0a6084c393462689fd59d9c24b4eaae0442ccbee67f2dffffe8
        gpu:
          file: cntk_gpu-2.6-cp36-cp36m-manylinux1_x86_64.whl
          sha256: a4bb834430cfaef27fffde1ac174da8758649250c2719e6a27c35c558c412ff6
  "2.5.1":
    mkl_dnn: "0.12"
    cuda: "9.0"
    patches: []
    wheels:
      linux-64:
        "3.6":
          file: cntk-2.5.1-cp36-cp36m-manylinux1_x86_64.whl
          sha256: a340f33f1a664450049475670013db3cc15656ebbd3407bb3c9f2b21beb58f98
        "3.5":
          file: cntk-2.5.1-cp35-cp35m-manylinux1_x86_64.whl
          sha256: df3851d919d811d2a03928e65e9ff7bca9f3922f9fc3b0a75546dec1a5fa3af3
        "2.7":
          file: cntk-2.5.1-cp27-cp27mu-manylinux1_x86_64.whl
          sha256: d3e18ebd95b8a80b911177e461491d1e696b405cde12380c9b266807e1241121
        gpu:
          file: cntk_gpu-2.5.1-cp36-cp36m-manylinux1_x86_64.whl
          sha256: 571dcc95ef6c0c150a28eb1236812f75bddb3e0016128b125500d3e816414362

# What each of the Windows packages from PyPI requires.
windows_requires: {scipy: [numpy], h5py: [numpy, six]}

# The parts of cntk-ipykernel that several Pythons share.
windows_kernel:
  every_python:
    - file: colorama-0.4.5-py2.py3-none-any.whl
      sha256: 854bf444933e37f5824ae7bfc1e98d5bce2ebe4160d46b5edf346a89358e99da
    - file: decorator-4.4.2-py2.py3-none-any.whl
      sha256: 41fa54c2a0cc4ba648be4fd43cff00aedf5b9465c9bf18d64325bc225f08f760
    - file: ipython_genutils-0.2.0-py2.py3-none-any.whl
      sha256: 72dd37233799e619666c9f639a9da83c34013a73e8bbc79a7a6348d93c61fab8
    - file: jupyter_client-5.3.1-py2.py3-none-any.whl  # later ones need pywin32
      sha256: 73a809a2964afa07adcc1521537fddb58c2ffbb7e84d53dc5901cf80480465b3
    - file: jupyter_core-4.6.3-py2.py3-none-any.whl
      sha256: a4ee613c060fe5697d913416fc9d553599c05e4492d58fac1192c9a6844abb21
    - file: pickleshare-0.7.5-py2.py3-none-any.whl
      sha256: 9649af414d74d4df115d5d718f82acb59c9d418196b7b4290ed47a12ce62df56
    - file: python_dateutil-2.8.2-py2.py3-none-any.whl
      sha256: 961d03dc3453ebbc59dbdea9e4e11c5651520a876d0f4db161e8674aae935da9
    - file: six-1.16.0-py2.py3-none-any.whl
      sha256: 8abb2f1d86890a2dfb989f9a77cfcfd3e47c2a354b01111771326f8aa26e0254
    - file: traitlets-4.3.3-py2.py3-none-any.whl
      sha256: 70b4c6a1d9019d7b4f6846832288f86998aa3b9207c6821f3578a6a6a467fe44
    - file: wcwidth-0.2.5-py2.py3-none-any.whl
      sha256: beb4802a9cebb9144e99086eff703a642a13d6a0052920003a230f3294bbe784
  python3:
    - file: backcall-0.2.0-py2.py3-none-any.whl
      sha256: fbbce6a29f263178a1f7915c1940bde0ec2b2a967566fe1c65c1dfb7422bd255
    - file: ipykernel-5.5.6-py3-none-any.whl
      sha256: 66f824af1ef4650e1e2f6c42e1423074321440ef79ca3651a6cfd06a4e25e42f
    - file: ipython-7.9.0-py3-none-any.whl
      sha256: ed7ebe1cba899c1c3ccad6f7f1c2d2369464cc77dba8eebc65e2043e19cda995
    - file: jedi-0.17.2-py2.py3-none-any.whl
      sha256: 98cc583fa0f2f8304968199b01b6b4b94f469a1f4a74c1560506ca2a211378b5
    - file: parso-0.7.1-py2.py3-none-any.whl
      sha256: 97218d9159b2520ff45eb78028ba8b50d2bc61dcc062a9682666f2dc4bd331ea
    - file: prompt_toolkit-2.0.10-py3-none-any.whl
      sha256: 46642344ce457641f28fc9d1c9ca939b63dadf8df128b86f1b9860e59c73a5e4
    - file: Pygments-2.11.2-py3-none-any.whl
      sha256: 44238f1b60a76d78fc8ca0528ee429702aae011c265fe6a8dd8b63049ae41c65

# The other inputs. A file's name says where it comes from: wheels and .tar.gz from PyPI,
# .tar.bz2 from conda-forge's linux-64, unless it starts with another folder.
sources:
  mkl_include:  # also for Intel's licence, which Microsoft's wheels lack
    file: mkl_include-2018.0.3-py2.py3-none-manylinux1_x86_64.whl
    sha256: 125888c9d8f78eb486ca2880c89d817fddf96217af668a5664f8bca01a2c9489
  nvidia_licence:  # only for NVIDIA's licence, likewise
    file: nvidia_cuda_runtime_cu11-11.7.99-py3-none-manylinux1_x86_64.whl
    sha256: cc768314ae58d2641f07eac350f40f99dcb35719c4faff4bc458a7cd2b119e31
  zig_linux-64:  # for its clang and linker, which build for Windows on either system
    file: ziglang-0.17.1-py3-none-manylinux_2_12_x86_64.manylinux2010_x86_64.musllinux_1_1_x86_64.whl
    sha256: ea6cc5d87b033cf0aedfbc8f9549a908cae6c50ac31f1698188fa48a74524b54
  zig_win-64:
    file: ziglang-0.17.1-py3-none-win_amd64.whl
    sha256: 69c3dfc3aff6a297ec4017aa904782c0e450eb988982d7f675d83edce27526fb
  conda_build:  # for the toolchain on Windows. It is pure Python, though it is packaged for each system
    file: noarch/conda-build-26.3.0-pyh31ec981_1.conda
    sha256: 584ea91cfede78020876f75c864726fb96743e1424461b0ff86fa2a49f37d15d
  opencv:
    file: opencv-3.1.0-np111py36_1.tar.bz2
    sha256: ac1cca6f872d325345f99dbb3d0d6a9dcb8a1ad50e279a5de880db133358b503
  jasper:
    file: jasper-1.900.1-h07fcdf6_1006.tar.bz2
    sha256: 48cf91e1c59bc1dd6ba7f7a493e65d1339fa27ba1f3a531219f28eda132c5bde
  jpeg:
    file: jpeg-9e-h166bdaf_2.tar.bz2
    sha256: 0110ee167e8fe386f9019f98757e299a0c42dc6ccdcce161c9bb552b79e459a3
  libtiff:
    file: libtiff-4.0.9-h648cc4a_1002.tar.bz2
    sha256: 60577b16cc0e3ceb3a2c8c85546fcbfd979b8af95e764c9959e3f0fef647a2bc
  libzip:  # for its headers and licence
    file: libzip-1.5.1-h2f06484_1003.tar.bz2
    sha256: e1f73fb67caba94c3980ab10eb807a1ad5877f53b2a895c3ce3279a30345fc30
  keras:
    file: Keras-2.2.4-py2.py3-none-any.whl
    sha256: 794d0c92c6c4122f1f0fcf3a7bc2f49054c6a54ddbef8d8ffafca62795d760b6
  keras_applications:
    file: Keras_Applications-1.0.8-py3-none-any.whl
    sha256: df4323692b8c1174af821bf906f1e442e63fa7589bf0f1230a0b6bdc5a810c95
  keras_preprocessing:
    file: Keras_Preprocessing-1.1.2-py2.py3-none-any.whl
    sha256: 7b82029b130ff61cc99b55f3bd27427df4838576838c5b2f65940e4fcec99a7b
  protobuf:  # Google's own copy of the whole 3.1.0 source
    file: grpcio-tools-1.1.0.tar.gz
    sha256: fea958fb062457a52d726e6489fc6070525c11bf180dd19b080d07c403cf531d
  boost:
    file: boost-1.60.0-py35_3.tar.bz2
    sha256: e9d4a77a16a0ec9c5527a57b6c754ff9183e4924edbf7177717504485f8d4462
  swig:
    file: swig-3.0.10-2.tar.bz2
    sha256: 10e6bd3eb50867954fbfad11f1ebd1cf162f7d471794aea1f536b5945ad64681
  pytest:  # for check --suite: of the time of the tests, and it needs nothing but py
    file: pytest-3.2.5-py2.py3-none-any.whl
    sha256: 241d7e7798d79192a123ceaf64c602b4d233eacf6d6e42ae27caa97f498b7dc6
  py:
    file: py-1.11.0-py2.py3-none-any.whl
    sha256: 607c53218732647dff4acdfcd50cb62615cedf612e72d1724fb1a0cc6405b378
  exceptiongroup:
    file: exceptiongroup-1.2.2-py3-none-any.whl
    sha256: 3111b9d131c238bec2f8f516e123e14ba243563fb135d3fe885990585aa7795b
  iniconfig:
    file: iniconfig-2.0.0-py3-none-any.whl
    sha256: b6a85871a79d2e3b22d2d1b94ac2824226a63c6b741c88f7ae975f18b6778374
  packaging:
    file: packaging-24.2-py3-none-any.whl
    sha256: 09abb1bccd265c01f4a3aa3f7a7db064b36514d2cba19a2f694fe6150451a759
  pluggy:
    file: pluggy-1.5.0-py3-none-any.whl
    sha256: 44e1ad92c8ca002de6377e165f3e0f1be63266ab4d554740532335b9d75ea669
  pytest7:
    file: pytest-7.4.4-py3-none-any.whl
    sha256: b090cdf5ed60bf4c45261be03239c2c1c22df034fbffe691abe93cd80cea01d8
  tomli:
    file: tomli-2.0.2-py3-none-any.whl
    sha256: 2ebe24485c53d303f690b0ec092806a085f07af5a5aa1464f3931eec36caaa38
  # The last releases for Python 2.7 and 3.5, to seed virtual environments with.
  pip:
    file: pip-20.3.4-py2.py3-none-any.whl
    sha256: 217ae5161a0e08c0fb873858806e3478c9775caffce5168b50ec885e358c199d
  setuptools: *setuptools
  wheel:
    file: wheel-0.37.1-py2.py3-none-any.whl
    sha256: 4bdcd7d840138086126cd09254dc6195fb4fc6f01c050a1d7236f2630db1d22a

# For CNTK's configure: each --with-NAME, its folder in the environment, and the files that
# configure looks for there.
configure_supplied:
  mkl: [lib/cntk/build/mkl, include/mkl_version.h]
  mpi: [lib/cntk/build/mpi, include/mpi.h]
  protobuf: [lib/cntk/build/protobuf, lib/libprotobuf.a, bin/protoc]
  boost: [lib/cntk/build/boost, include/boost/test/unit_test.hpp]
  swig: [lib/cntk/build/swig, bin/swig]
  libzip: [lib/cntk/build/libzip, include/zip.h]
  opencv: [lib/cntk/build/opencv, include/opencv2/opencv.hpp]
