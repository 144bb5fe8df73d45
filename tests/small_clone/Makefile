include settings.make
ifeq ($(ASGD)$(wildcard submodule/*),yes)
$(error the submodule is missing)
endif
CXX = $(MPI)/bin/mpic++
WITH_BOOST = -L$(BOOST)/lib -Wl,-rpath,$(BOOST)/lib -lboost_filesystem -lboost_system

all: bin/cntk python

lib/libgreeting.so: greeting.cpp
	mkdir -p lib
	$(CXX) -std=c++11 -Wall -Werror -fPIC -shared -I$(BOOST)/include $< -o $@ $(WITH_BOOST)

bin/cntk: main.cpp lib/libgreeting.so
	mkdir -p bin
	$(CXX) $< -o $@ -Llib -lgreeting -Wl,-rpath,'$$ORIGIN/../lib' $(WITH_BOOST)

python: lib/libgreeting.so
	mkdir -p bindings/python/cntk/libs
	cp $< bindings/python/cntk/libs
	cd bindings/python && PATH=$(SWIG)/bin:$$PATH $(PYTHON)/bin/python setup.py build_ext --inplace
