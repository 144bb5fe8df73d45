// Convolution and pooling both slide a window over a sample.
#pragma once
#include "kernels/instructions.h"
#include <vector>

namespace kernels {

// One axis of that.
struct Slide {
    ptrdiff_t in = 1;
    ptrdiff_t out = 1;
    ptrdiff_t kernel = 1;
    ptrdiff_t stride = 1;
    ptrdiff_t dilation = 1;
    ptrdiff_t padding = 0; // before the input. A negative one skips the input's start

    ptrdiff_t span() const { return (kernel - 1) * dilation + 1; }

    // The place in the input that the kernel's number k meets in that window.
    ptrdiff_t place(ptrdiff_t window, ptrdiff_t k) const
    {
        return window * stride + k * dilation - padding;
    }

    // Of a window with no dilation, the part inside the input is from one of these to the other.
    ptrdiff_t start_inside(ptrdiff_t window) const
    {
        return std::max(ptrdiff_t{0}, place(window, 0));
    }
    ptrdiff_t end_inside(ptrdiff_t window) const { return std::min(in, place(window, kernel)); }

    // The windows in which it meets the input, and not the padding, are first(k) to before end(k).
    ptrdiff_t first(ptrdiff_t k) const
    {
        return std::clamp((stride - 1 - place(0, k)) / stride, ptrdiff_t{0}, out);
    }

    ptrdiff_t end(ptrdiff_t k) const
    {
        return std::clamp((in + stride - 1 - place(0, k)) / stride, first(k), out);
    }
};

// A sample is channel after channel. Within one, the first of the axes changes fastest.
struct Windows {
    std::vector<Slide> axes;
    ptrdiff_t channels = 1;
    ptrdiff_t maps = 1; // a convolution's output has these for channels
    ptrdiff_t groups = 1;

    ptrdiff_t product(ptrdiff_t Slide::*size) const
    {
        ptrdiff_t all = 1;
        for (const Slide &axis : axes)
            all *= axis.*size;
        return all;
    }
};

// For use inside `vectorised`.
template <class T>
void add_strided(const T *from, ptrdiff_t from_step, T *to, ptrdiff_t to_step, ptrdiff_t count)
{
    if (from_step == 1 && to_step == 1)
        each(count, [=](ptrdiff_t i) { to[i] += from[i]; });
    else
        each(count, [=](ptrdiff_t i) { to[i * to_step] += from[i * from_step]; });
}

} // namespace kernels
