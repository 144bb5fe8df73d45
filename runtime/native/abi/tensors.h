// The shapes of tensors, and the numbers by which CNTK names its element-wise functions.
#pragma once
#include "abi/release.h"
#include <array>
#include <cstddef>

namespace Microsoft::MSR::CNTK {

constexpr int LATER = IS_2_5_1 ? 0 : 1; // 2.5.1 has fewer functions, and so lower numbers

enum ElementWiseOperator {
    COPY = 2,
    NEGATE,
    ABS = 5,
    SIGMOID = 8,
    TANH,
    SQUARE = 11,
    ROOT,
    EXP,
    RELU = 15,
    STABLE_SIGMOID = 24 + 2 * LATER,
    COPY_IF = 30 + 4 * LATER,
    COPY_IF_NOT,
    SUM,
    DIFFERENCE,
    PRODUCT,
    QUOTIENT,
    LOG_SUM,
    MAX = LOG_SUM + 2,
    MIN,
    LESS = MIN + 3,
    EQUAL,
    GREATER,
    GREATER_EQUAL,
    NOT_EQUAL,
    LESS_EQUAL,
    SIGMOID_GRADIENT = SUM + 20,
    TANH_GRADIENT,
    RELU_GRADIENT,
    TAN_GRADIENT = 62, // not in 2.5.1
    ROOT_GRADIENT = 65 + 6 * LATER,
    CHOICE = 69 + 7 * LATER,
    CLIP,
    COPY_IF_EQUAL = CLIP + 2,
    TIMES_EXP_OF_DIFFERENCE,
    TIMES_QUOTIENT,
};

// One number for each axis. Axis 0 changes fastest.
template <class T> struct SmallVector {
    T of[12];
    size_t count;
};

using Sizes = SmallVector<size_t>;
using Steps = SmallVector<ptrdiff_t>;

// An operation on N tensors has one of these for each argument, and then one for the result.
template <size_t N> using OffsetsOf = std::array<size_t, N>;
template <size_t N> using StepsOf = std::array<Steps, N>;

struct TensorShape {
    Sizes sizes;
    Steps steps;
    size_t offset;
    size_t allocation;

    TensorShape &NarrowTo(size_t axis, size_t begin, size_t end, int stride);
};

} // namespace Microsoft::MSR::CNTK

// Our own names stay outside CNTK's namespace, since all that is inside it is exported.
using namespace Microsoft::MSR::CNTK;

inline size_t rank_of(const TensorShape &shape) { return shape.sizes.count; }

// In a convolution's settings, a single size serves all the axes.
inline ptrdiff_t size_along(const TensorShape &shape, size_t axis)
{
    return static_cast<ptrdiff_t>(shape.sizes.of[rank_of(shape) == 1 ? 0 : axis]);
}

inline size_t count_of(const Sizes &sizes)
{
    size_t count = 1;
    for (size_t axis = 0; axis < sizes.count; axis++)
        count *= sizes.of[axis];
    return count;
}
