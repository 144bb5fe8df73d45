# What building CNTK from source needs. ../profile.py explains the keys.

# Linux: the files that CNTK's configure looks for.
build.mkl: &supplied
  platform: linux-64
  what: MKLML
  configure: mkl
  fix: &install cntk-env channel build --build-tools && cntk-env channel register && conda install -c ourchannel cntk-build-stack
build.mpi: {<<: *supplied, what: MPI, configure: mpi}
build.protobuf: {<<: *supplied, what: Protobuf, configure: protobuf}
build.boost: {<<: *supplied, what: Boost, configure: boost}
build.swig: {<<: *supplied, what: SWIG, configure: swig}
build.libzip: {<<: *supplied, what: libzip, configure: libzip, optional: zipped images cannot be read}
build.opencv: {<<: *supplied, what: OpenCV, configure: opencv, optional: there is no image reader}
build.compiler:
  platform: linux-64
  what: a compiler of CNTK's time
  in: [$PREFIX]
  files: [bin/cntk-cc]
  optional: a g++ as late as 12 cannot compile CNTK
  fix: *install
build.python:
  platform: linux-64
  what: an environment's Python
  in: [$PREFIX]
  files: [bin/python]
  optional: there are no Python bindings
  fix: cntk-env create
build.cuda: &gpu
  platform: linux-64
  what: CUDA
  in: [$CUDA_HOME, /usr/local/cuda*]
  files: [include/cuda.h]
  optional: configure needs --cuda=no
build.cudnn: {<<: *gpu, what: cuDNN, in: [/usr/local/cudnn*, /usr/local], files: [cuda/include/cudnn.h]}
build.cub: {<<: *gpu, what: CUB, in: [/usr/local/cub*, /opt/cub*], files: [cub/cub.cuh]}

# Windows: the variables that CNTK.sln reads.
windows.toolset:
  platform: win-64
  what: Visual Studio 2017's VC++ 14.11 toolset
  in:
    - $VS2017INSTALLDIR/VC/Tools/MSVC/14.11.*
    - $PROGRAMFILES(X86)/Microsoft Visual Studio/2017/*/VC/Tools/MSVC/14.11.*
  files: [bin/HostX64/x64/cl.exe]
windows.mkl:
  platform: win-64
  what: MKLML
  in: [$MKL_PATH]
  files: [include/mkl_version.h, lib/mklml.lib]
  fix: setx MKL_PATH FOLDER
windows.boost-headers:
  platform: win-64
  what: Boost's headers
  in: [$BOOST_INCLUDE_PATH]
  files: [boost/test/unit_test.hpp]
  fix: setx BOOST_INCLUDE_PATH FOLDER
windows.boost-libraries:
  platform: win-64
  what: Boost's libraries
  in: [$BOOST_LIB_PATH]
  files: ['*boost_unit_test_framework*.lib']
  fix: setx BOOST_LIB_PATH FOLDER
windows.protobuf:
  platform: win-64
  what: Protobuf
  in: [$PROTOBUF_PATH]
  files: [lib/libprotobuf.lib, bin/protoc.exe]
  fix: setx PROTOBUF_PATH FOLDER
windows.swig:
  platform: win-64
  what: SWIG
  in: [$SWIG_PATH]
  files: [swig.exe]
  optional: no bindings are built
  fix: setx SWIG_PATH FOLDER
windows.zlib:
  platform: win-64
  what: zlib and libzip
  in: [$ZLIB_PATH]
  files: [include/zip.h, lib/zlib.lib]
  optional: zipped images cannot be read
  fix: setx ZLIB_PATH FOLDER
windows.opencv:
  platform: win-64
  what: OpenCV 3.1
  in: [$OPENCV_PATH_V31]
  files: [include/opencv2/opencv.hpp]
  optional: there is no image reader
  fix: setx OPENCV_PATH_V31 FOLDER
windows.cuda:
  platform: win-64
  what: CUDA
  in: [$CUDA_PATH]
  files: [include/cuda.h]
  optional: only the CPU-only configurations build
  fix: setx CUDA_PATH FOLDER
windows.cudnn:
  platform: win-64
  what: cuDNN
  in: [$CUDNN_PATH]
  files: [include/cudnn.h]
  optional: only the CPU-only configurations build
  fix: setx CUDNN_PATH FOLDER
windows.cub:
  platform: win-64
  what: CUB
  in: [$CUB_PATH]
  files: [cub/cub.cuh]
  optional: only the CPU-only configurations build
  fix: setx CUB_PATH FOLDER
windows.python36:
  platform: win-64
  what: Python 3.6
  in: [$CNTK_PY36_PATH]
  files: [python.exe, python36.dll]
  optional: there are no Python 3.6 bindings
  fix: setx CNTK_PY36_PATH FOLDER
windows.python35:
  platform: win-64
  what: Python 3.5
  in: [$CNTK_PY35_PATH]
  files: [python.exe, python35.dll]
  optional: there are no Python 3.5 bindings
  if_set: true
  fix: setx CNTK_PY35_PATH FOLDER
windows.python27:
  platform: win-64
  what: Python 2.7
  in: [$CNTK_PY27_PATH]
  files: [python.exe, python27.dll]
  optional: there are no Python 2.7 bindings
  if_set: true
  fix: setx CNTK_PY27_PATH FOLDER
windows.java:
  platform: win-64
  what: a JDK
  in: [$JAVA_HOME]
  files: [bin/javac.exe]
  optional: there are no Java bindings
  fix: setx JAVA_HOME FOLDER
