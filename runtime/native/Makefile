# The libraries that libcntk puts in front of CNTK's on Linux. In an empty folder:
#     make -f RUNTIME/native/Makefile RELEASE=270 ONEDNN=FOLDER OPENMP=LIBIOMP5
# The folder has oneDNN's include/ and lib/. MORE adds flags, such as a sanitizer's.
HERE := $(dir $(lastword $(MAKEFILE_LIST)))
VPATH = $(HERE)
READELF ?= readelf
SYSTEM = abi/linux

objects_of = $(patsubst $(HERE)%,%.o,$(wildcard $(addprefix $(HERE),$(1))))
TAKEOVERS = $(call objects_of,takeovers/*.cpp takeovers/linux/*.cpp)
RUNTIME = $(TAKEOVERS) $(call objects_of,kernels/*.cpp helpers/*.cpp helpers/*.c $(SYSTEM)/*.cpp)

# The first -f keeps CNTK's rounding. The next two let loops with a choice or a root be vectorised.
FLAGS = -O2 -Wall -Werror -ffp-contract=off -fno-trapping-math -fno-math-errno -fPIC -fopenmp \
        -fexceptions -MMD $(MORE)
CXX_FLAGS = -std=c++17 -fvisibility-inlines-hidden -DRELEASE=$(RELEASE) -I $(HERE) \
            -I $(HERE)$(SYSTEM) -isystem $(ONEDNN)/include
LINK = $(CXX) -shared $(if $(MORE),$(MORE),-s) -o $@ -Wl,-soname,$@,--as-needed \
       -Wl,--version-script,$(HERE)$(SYSTEM)/exports.map

all: libcntk-onednn.so libcntk-runtime.so

libcntk-onednn.so: onednn/convolver.cpp.o $(SYSTEM)/old_libstdcxx.cpp.o
	$(LINK) $^ -L$(ONEDNN)/lib -ldnnl

# Linking with CNTK's OpenMP runtime gives our calls its version of each symbol. So they cannot be
# bound to another runtime, such as the one that PyTorch loads for the whole process.
libcntk-runtime.so: $(RUNTIME) | each-taken-over-once
	$(LINK) $^ $(OPENMP) -ldl

# The linker would take any one of two instances of a template, in silence.
each-taken-over-once: $(TAKEOVERS)
	@$(READELF) --wide --symbols $^ | awk '$$4 == "FUNC" && $$6 == "DEFAULT" && $$7 != "UND" && \
	    $$8 ~ /^_ZNK?(4CNTK|9Microsoft)/ && seen[$$8]++ { print "Taken over twice:", $$8; is_bad = 1 } \
	    END { exit is_bad }'

kernels/panels.cpp.o: private FLAGS += -ffp-contract=fast

%.c.o: %.c
	@mkdir -p $(@D)
	$(CC) $(FLAGS) -c $< -o $@

%.cpp.o: %.cpp standard.h.gch
	@mkdir -p $(@D)
	$(CXX) $(FLAGS) $(CXX_FLAGS) -include standard.h -c $< -o $@

# Reading these again for each file would take a third of the build, which every user waits for.
standard.h.gch:
	printf '#include <%s>\n' algorithm array functional limits map memory optional stdexcept string unordered_map vector >standard.h
	$(CXX) $(FLAGS) $(CXX_FLAGS) -x c++-header -c standard.h -o $@

.PHONY: all each-taken-over-once
-include $(wildcard */*.d */*/*.d)
