# The libraries that libcntk puts in front of CNTK's. In an empty folder:
#     make -f RUNTIME/engine/Makefile RELEASE=270 ONEDNN=FOLDER    (it has oneDNN's include/ and lib/)
# The sources are named, since an installed copy of the tool may have stale ones beside them.
SHARED = errors old_libstdcxx
ENGINE = elementwise rnn convolution batch_norm code_path dropout huge_pages learners pooling \
         reductions tensors threads unrolled
MENDS = batch_norm_gaps derivatives gather pow regions shared_gradients slices ties \
        transposed_convolution unpooling unused_parameters
GUARDS = attributes locale saving scan

HERE := $(dir $(lastword $(MAKEFILE_LIST)))../
VPATH = $(HERE)engine $(HERE)mends $(HERE)guards/native
HEADERS = $(wildcard $(HERE)engine/*.h $(HERE)mends/*.h)
# The first -f keeps CNTK's rounding. The next two let loops with a choice or a root be vectorised.
FLAGS = -O2 -Wall -Werror -ffp-contract=off -fno-trapping-math -fno-math-errno -fPIC -fopenmp -fexceptions
HIDDEN = -fvisibility=hidden -fvisibility-inlines-hidden
STRIPPED = -s

all: libcntk-onednn.so libcntk-engine.so libcntk-mends.so libcntk-guards.so

libcntk-onednn.so: onednn.o old_libstdcxx.o
libcntk-onednn.so: LIBRARIES = -L$(ONEDNN)/lib -ldnnl
libcntk-engine.so: $(addsuffix .o,$(ENGINE) $(SHARED))
libcntk-mends.so: $(addsuffix .o,$(MENDS) $(SHARED))
libcntk-guards.so: $(addsuffix .o,$(GUARDS)) old_libstdcxx.o
attributes.o saving.o: HIDDEN =

# Linked without -fopenmp: the runtime is the one that CNTK has loaded, Intel's.
%.so:
	$(CXX) -shared $(STRIPPED) -o $@ $^ -Wl,-soname,$@,--as-needed -ldl $(LIBRARIES)

%.o: %.c $(HEADERS)
	$(CC) $(FLAGS) -c $<

%.o: %.cpp $(HEADERS)
	$(CXX) $(FLAGS) $(HIDDEN) -std=c++17 -DRELEASE=$(RELEASE) -isystem $(ONEDNN)/include -c $<
