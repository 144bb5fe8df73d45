// Max and average pooling. The gradient of a maximum goes to the first place that has it.
#pragma once
#include "kernels/sliding.h"

namespace kernels {

template <class T> struct Pooler {
    static constexpr size_t AXES = 3;

    Windows windows; // with that many axes, and no window wholly outside the input
    bool is_max;
    bool counts_padding; // in an average

    void forward(ptrdiff_t batch, const T *x, T *y) const;
    void backward(ptrdiff_t batch, const T *y, const T *dy, const T *x, T *dx, bool adds) const;

    // Puts each window's value at the place of its maximum in the images, and 0 elsewhere. Of the
    // windows that share a place, the last one stays.
    void unpool(ptrdiff_t batch, const T *values, const T *images, T *out) const;
};

} // namespace kernels
