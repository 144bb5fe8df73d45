// What the parts of cuDNN share, be it 7 or 9. They are written from NVIDIA's manual.
#pragma once
#include "numbers.h"

enum {
    NOT_INITIALIZED = IS_CURRENT ? 1001 : 1,
    BAD_PARAM = IS_CURRENT ? 2000 : 3,
    EXECUTION_FAILED = IS_CURRENT ? 5000 : 8,
    NOT_SUPPORTED = IS_CURRENT ? 3000 : 9
};
enum Math { DEFAULT_MATH, TENSOR_OP_MATH, CONVERTING_MATH, FMA_MATH }; // only the last forbids TF32

// NVIDIA's real cuDNN 9 makes and checks descriptors with no card, so it is shown each one.
void *real_function(const std::string &name);
void *real_descriptor(const std::string &kind);
void count_judgement();
template <class... Arguments> void judge(const std::string &kind, const char *setter, Arguments... arguments)
{
    if constexpr (IS_CURRENT) {
        int real_cudnns_status = ((int (*)(void *, Arguments...))real_function(setter))(real_descriptor(kind), arguments...);
        REQUIRE(real_cudnns_status == 0, real_cudnns_status);
        count_judgement();
    }
}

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
