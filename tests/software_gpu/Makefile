# Builds the software GPU's libraries into OUT, under the sonames and symbol versions of NVIDIA's.
# Most sources are compiled twice: for CUDA 10, and with CURRENT defined for CUDA 12 and 13.
DRIVER = 580.95.05
CXXFLAGS = -std=c++20 -O2 -fPIC -Wall -Werror -fno-strict-aliasing -DDRIVER_VERSION='"$(DRIVER)"'
DRIVER_FILE = $(OUT)/driver/libcuda.so.$(DRIVER)
LIB = $(OUT)/libraries/lib
LIBRARIES = $(addprefix $(LIB),cudart.so.10.0 cublas.so.10.0 curand.so.10.0 cusparse.so.10.0 cudnn.so.7 \
	cublas.so.12 cublas.so.13 curand.so.10 cusparse.so.12 cudnn.so.9)
CUDNN = cudnn_tensors cudnn_windows cudnn_batch_norm
old = $(patsubst %,$(OUT)/%.o,$(1))
current = $(patsubst %,$(OUT)/%.current.o,$(1))

all: $(LIBRARIES) $(OUT)/replace.so

$(LIB)cudart.so.10.0: $(call old,runtime compiled ptx_decode ptx_launch ptx_semantics)
$(LIB)cublas.so.10.0: $(call old,cublas)
$(LIB)curand.so.10.0 $(LIB)curand.so.10: $(call old,curand)
$(LIB)cusparse.so.10.0: $(call old,cusparse_10)
$(LIB)cudnn.so.7: $(call old,$(CUDNN) cudnn_rnn_7)
$(LIB)cublas.so.12 $(LIB)cublas.so.13: $(call current,cublas)
$(LIB)cusparse.so.12: $(call current,cusparse_12)
$(LIB)cudnn.so.9: $(call current,$(CUDNN) cudnn_rnn_9 cudnn_judge)

$(LIBRARIES): $(DRIVER_FILE)
	mkdir -p $(@D)
	echo '$(@F) { global: cu*; __cuda*; software_gpu*; local: *; };' >$(OUT)/$(@F).map
	$(CXX) -shared -o $@ $(filter %.o,$^) $(DRIVER_FILE) -llz4 -ldl \
		-Wl,-soname,$(@F),--version-script,$(OUT)/$(@F).map,-z,defs,-Bsymbolic-functions

# One file is both of the driver's libraries, and holds the machine.
$(DRIVER_FILE): $(call old,machine driver)
	mkdir -p $(@D)
	$(CXX) -shared -o $@ $^ -Wl,-soname,libcuda.so.1,-Bsymbolic-functions
	ln -sf $(@F) $(@D)/libcuda.so.1
	ln -sf $(@F) $(@D)/libnvidia-ml.so.1

$(OUT)/replace.so: replace.c
	$(CC) -O2 -fPIC -Wall -Werror -shared -o $@ $<

$(OUT)/%.o: %.cpp $(wildcard *.h) Makefile
	$(CXX) $(CXXFLAGS) -c -o $@ $<

$(OUT)/%.current.o: %.cpp $(wildcard *.h) Makefile
	$(CXX) $(CXXFLAGS) -DCURRENT -c -o $@ $<
