// What computes a convolution. x is the input, w the kernels and y the output, and dx, dw and dy
// are their gradients. `adds` keeps what the result's place holds, and adds to it.
#pragma once
#include "kernels/sliding.h"
#include <memory>

namespace kernels {

// Memory that the caller lends for one call. Asking again loses what it held.
struct Scratch {
    static constexpr size_t ALIGNMENT = 4096;
    virtual void *holding(size_t bytes) = 0;

protected:
    ~Scratch() = default;
};

template <class T> struct Convolver {
    virtual ~Convolver() = default;
    virtual void forward(ptrdiff_t batch, const T *x, const T *w, T *y, Scratch &scratch) = 0;
    virtual void backward_data(ptrdiff_t batch, const T *dy, const T *w, T *dx, bool adds,
                               Scratch &scratch) = 0;
    virtual void backward_weights(ptrdiff_t batch, const T *dy, const T *x, T *dw, bool adds,
                                  Scratch &scratch) = 0;
};

// Does any convolution as matrix products.
template <class T> std::unique_ptr<Convolver<T>> unrolled_convolver(const Windows &windows);

using MakeConvolver = std::unique_ptr<Convolver<float>> (*)(const Windows &);

// onednn/ has this, in a library of its own. It gives null for what oneDNN cannot do, and turns to
// the other convolver where that is quicker.
extern "C" Convolver<float> *cntk_env_onednn_convolver(const Windows &windows, MakeConvolver other);

} // namespace kernels
