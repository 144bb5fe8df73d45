// Convolution and pooling both slide a window over a sample.
#pragma once
#include "kernels/instructions.h"
#include <vector>

namespace kernels {

// One axis of that.
struct Slide {
    long in = 1;
    long out = 1;
    long kernel = 1;
    long stride = 1;
    long dilation = 1;
    long padding = 0; // before the input. A negative one skips the input's start

    long span() const { return (kernel - 1) * dilation + 1; }

    // The place in the input that the kernel's number k meets in that window.
    long place(long window, long k) const { return window * stride + k * dilation - padding; }

    // The windows in which it meets the input, and not the padding, are first(k) to before end(k).
    long first(long k) const { return std::clamp((stride - 1 - place(0, k)) / stride, 0L, out); }

    long end(long k) const
    {
        return std::clamp((in + stride - 1 - place(0, k)) / stride, first(k), out);
    }
};

// A sample is channel after channel. Within one, the first of the axes changes fastest.
struct Windows {
    std::vector<Slide> axes;
    long channels = 1;
    long maps = 1; // a convolution's output has these for channels
    long groups = 1;

    long product(long Slide::*size) const
    {
        long all = 1;
        for (const Slide &axis : axes)
            all *= axis.*size;
        return all;
    }
};

// For use inside `vectorised`.
template <class T> void add_strided(const T *from, long from_step, T *to, long to_step, long count)
{
    if (from_step == 1 && to_step == 1)
        each(count, [=](long i) { to[i] += from[i]; });
    else
        each(count, [=](long i) { to[i * to_step] += from[i * from_step]; });
}

} // namespace kernels
