// Batch normalisation, by the formulas of CNTK's GPU code.
#pragma once
#include <cstddef>

namespace kernels {

// A mean for each channel, and either its variance or the inverse of its deviation.
template <class T> struct Statistics {
    T *mean;
    T *spread;
};

// A sample is channel after channel, and each of those has `plane` numbers.
template <class T> struct Normaliser {
    ptrdiff_t samples;
    ptrdiff_t channels;
    ptrdiff_t plane;
    double blending; // the running statistics' weight in this pass

    // `averaging` is the batch's weight in the running means and variances. `used` gets the means
    // and the inverse deviations that were applied.
    void forward(const T *x, const T *scale, const T *bias, double averaging, double epsilon,
                 Statistics<T> running, Statistics<T> used, T *y) const;

    // Only dx can be added to.
    void backward(const T *x, const T *dy, const T *scale, Statistics<const T> used, T *dx,
                  bool adds, T *dscale, T *dbias) const;
};

} // namespace kernels
