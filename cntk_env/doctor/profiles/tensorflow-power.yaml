# What building TensorFlow 0.10 on OpenPOWER needs. ../profile.py explains the keys.
power.machine: {what: little-endian POWER, machine: ppc64le}
power.g++: {what: g++, run: [g++, -dumpversion], version: '([\d.]+)', fix: sudo apt install g++}
power.zip: {what: zip, run: [zip, -v], fix: sudo apt install zip}
power.unzip: {what: unzip, run: [unzip, -v], fix: sudo apt install unzip}
power.zlib:
  what: zlib's headers
  in: [/usr, /usr/local]
  files: [include/zlib.h]
  fix: sudo apt install zlib1g-dev
power.java:
  what: OpenJDK 8
  in: [$JAVA_HOME]
  files: [bin/javac]
  run: [bin/java, -version]
  version: 'openjdk version "(?:1\.)?(\d+)'
  wanted: ==8
  fix: sudo apt install openjdk-8-jdk && export JAVA_HOME=/usr/lib/jvm/java-8-openjdk-ppc64el
power.bazel:
  what: Bazel 0.2
  run: [bazel, version]
  version: 'Build label: (\d+(?:\.\d+)+)'
  wanted: ==0.2.*
power.protobuf:
  what: protobuf 3
  run: [protoc, --version]
  version: 'libprotoc (\d+(?:\.\d+)+)'
  wanted: ==3.*
power.cuda:
  what: CUDA 7.5 or 8
  in: [$CUDA_HOME, /usr/local/cuda]
  files: [bin/nvcc]
  run: [bin/nvcc, --version]
  version: 'release (\d+\.\d+)'
  wanted: '>=7.5,<9'
power.cudnn:
  what: cuDNN 5.1
  in: [$CUDNN_INSTALL_PATH, $CUDA_HOME, /usr/local/cuda, /usr]
  files: [include/cudnn.h]
  version: '(?s)define CUDNN_MAJOR\s+(\d+).*?define CUDNN_MINOR\s+(\d+)'
  wanted: ==5.1
power.gcc:
  what: GCC below 5, for CUDA 7.5
  when: [power.cuda, ==7.5]
  run: [gcc, -dumpversion]
  version: '([\d.]+)'
  wanted: <5
