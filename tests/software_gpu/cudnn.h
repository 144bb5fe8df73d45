// What the parts of cuDNN 7 share. They are written from NVIDIA's manual.
#pragma once
#include "numbers.h"

enum { NOT_INITIALIZED = 1, BAD_PARAM = 3, EXECUTION_FAILED = 8, NOT_SUPPORTED = 9 };

static inline int call(const char *name, const void *handle, const std::function<void()> &body)
{
    return handle ? run_call(name, EXECUTION_FAILED, body) : BAD_PARAM;
}

#define DESCRIPTOR(Name, Struct) \
    API cudnnCreate##Name##Descriptor(Struct **made) { return *made = new Struct(), 0; } \
    API cudnnDestroy##Name##Descriptor(Struct *descriptor) { return delete descriptor, 0; }

using Handle = char;
using Ints = std::vector<int>;
using Values = std::vector<double>;

// Calls the function with each index below the sizes. The last axis changes fastest.
template <class F> void for_each_index(const Ints &sizes, F function)
{
    for (Ints index(sizes.size());;) {
        function(index);
        int axis = sizes.size() - 1;
        for (; axis >= 0 && ++index[axis] == sizes[axis]; axis--)
            index[axis] = 0;
        if (axis < 0) return;
    }
}

// A filter too is one of these.
struct Tensor {
    Type type;
    Ints sizes, strides;

    size_t count() const;
    Ints spatial() const { return {sizes.begin() + 2, sizes.end()}; }
    // The place of an index among the values that read() gives. An axis of size 1 is broadcast.
    size_t place(const Ints &index) const;
    Values read(const void *data) const;
    void write(void *data, const Values &values, const void *alpha, const void *beta) const;
};
