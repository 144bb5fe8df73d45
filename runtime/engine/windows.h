// Convolution and pooling both slide a window over a sample.
#pragma once
#include <algorithm>
#include <memory>
#include <vector>

struct Slide {
    long in = 1, out = 1, kernel = 1, stride = 1, dilation = 1, padding = 0; // the padding before

    long span() const { return (kernel - 1) * dilation + 1; }
    // The place in the input that the kernel's number k meets in that window.
    long place(long window, long k) const { return window * stride + k * dilation - padding; }
    // The windows in which it meets the input, and not the padding, are first(k) to before end(k).
    long first(long k) const { return std::clamp((stride - 1 - place(0, k)) / stride, 0L, out); }
    long end(long k) const { return std::clamp((in + stride - 1 - place(0, k)) / stride, first(k), out); }
};

// A sample is channel after channel. Within one, the first of the axes changes fastest.
struct Windows {
    std::vector<Slide> axes;
    long channels = 1, maps = 1, groups = 1; // the maps are the output's channels

    long product(long Slide::*size) const
    {
        long all = 1;
        for (const Slide &axis : axes)
            all *= axis.*size;
        return all;
    }
};

// x is the input, w the kernels and y the output, and each has its gradient. `adds` keeps what the
// result's place holds, and adds to it.
template <class T> struct Convolver {
    virtual ~Convolver() = default;
    virtual void forward(long batch, const T *x, const T *w, T *y) = 0;
    virtual void backward_data(long batch, const T *dy, const T *w, T *dx, bool adds) = 0;
    virtual void backward_weights(long batch, const T *dy, const T *x, T *dw, bool adds) = 0;
};

template <class T> std::unique_ptr<Convolver<T>> unrolled_convolver(const Windows &);

using MakeConvolver = decltype(unrolled_convolver<float>);

// For up to three axes.
template <class T> struct Pooler {
    Windows windows;
    bool is_max, counts_padding;

    void forward(long batch, const T *x, T *y) const;
    void backward(long batch, const T *y, const T *dy, const T *x, T *dx, bool adds) const;
};
