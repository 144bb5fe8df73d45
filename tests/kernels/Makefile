# The kernels and their tests, as one program under the sanitizers. scripts/test-kernels runs it.
HERE := $(dir $(lastword $(MAKEFILE_LIST)))
NATIVE = $(HERE)../../runtime/native
VPATH = $(HERE) $(NATIVE)/kernels
OBJECTS = $(patsubst %.cpp,%.o,$(notdir $(wildcard $(NATIVE)/kernels/*.cpp $(HERE)*.cpp)))
SANITIZERS = -fsanitize=address,undefined -fno-sanitize-recover=all

test-kernels: $(OBJECTS)
	$(CXX) $(SANITIZERS) -fopenmp $^ -o $@

%.o: %.cpp
	$(CXX) -std=c++17 -O1 -g1 -Wall -Werror -ffp-contract=off -fopenmp $(SANITIZERS) -I $(NATIVE) -c $<
