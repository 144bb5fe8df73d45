# Builds the software GPU's libraries into OUT, under the sonames and symbol versions of NVIDIA's.
DRIVER = 580.95.05
CXXFLAGS = -std=c++20 -O2 -fPIC -Wall -Werror -fno-strict-aliasing -DDRIVER_VERSION='"$(DRIVER)"'
LIBRARIES = libcudart.so.10.0 libcublas.so.10.0 libcurand.so.10.0 libcusparse.so.10.0 libcudnn.so.7
DRIVER_FILE = $(OUT)/libcuda.so.$(DRIVER)
objects = $(patsubst %.cpp,$(OUT)/%.o,$(wildcard $(1)))

all: $(addprefix $(OUT)/,$(LIBRARIES))

$(OUT)/libcudart.so.10.0: $(call objects,runtime.cpp ptx_*.cpp)
$(OUT)/libcublas.so.10.0: $(OUT)/cublas.o
$(OUT)/libcurand.so.10.0: $(OUT)/curand.o
$(OUT)/libcusparse.so.10.0: $(OUT)/cusparse.o
$(OUT)/libcudnn.so.7: $(call objects,cudnn_*.cpp)

$(addprefix $(OUT)/,$(LIBRARIES)): $(DRIVER_FILE)
	echo '$(@F) { global: cu*; __cuda*; software_gpu*; local: *; };' >$@.map
	$(CXX) -shared -o $@ $(filter %.o,$^) $(DRIVER_FILE) -llz4 -Wl,-soname,$(@F),--version-script,$@.map,-z,defs

# One file is both of the driver's libraries, and holds the machine.
$(DRIVER_FILE): $(call objects,machine.cpp driver.cpp)
	$(CXX) -shared -o $@ $^ -Wl,-soname,libcuda.so.1,-Bsymbolic-functions
	ln -sf $(@F) $(OUT)/libcuda.so.1
	ln -sf $(@F) $(OUT)/libnvidia-ml.so.1

$(OUT)/%.o: %.cpp $(wildcard *.h) Makefile
	$(CXX) $(CXXFLAGS) -c -o $@ $<
