// The steps of two learners, each in one pass over memory.
#pragma once
#include "kernels/instructions.h"
#include "kernels/threads.h"

namespace kernels {

inline float root_of(float x) { return __builtin_sqrtf(x); }
inline double root_of(double x) { return __builtin_sqrt(x); }

template <class T> struct Momentum {
    T rate;
    T momentum;
    T gain; // the new gradient's weight

    void step(ptrdiff_t count, const T *gradient, T *smoothed, T *weights) const
    {
        in_pieces(count, [&](ptrdiff_t start, ptrdiff_t length) {
            vector_loop(length, [=, factor = gain * rate, kept = momentum](ptrdiff_t offset) {
                ptrdiff_t i = start + offset;
                smoothed[i] = factor * gradient[i] + kept * smoothed[i];
                weights[i] -= smoothed[i];
            });
        });
    }

    // For a column of a sparse gradient, CNTK applies the rate last, and leaves the gradient
    // smoothed.
    void step_in_column(ptrdiff_t rows, T *gradient, T *smoothed, T *weights) const
    {
        vector_loop(rows, [=, *this](ptrdiff_t i) {
            gradient[i] = smoothed[i] = gain * gradient[i] + momentum * smoothed[i];
            weights[i] -= rate * smoothed[i];
        });
    }
};

template <class T> struct Adam {
    T rate;
    T momentum;
    T variance_momentum;
    T correction; // for the bias of the first steps
    T epsilon;
    T gain;

    void step(ptrdiff_t count, const T *gradient, T *variance, T *smoothed, T *weights) const
    {
        in_pieces(count, [&](ptrdiff_t start, ptrdiff_t length) {
            vector_loop(length, [=, *this](ptrdiff_t offset) {
                ptrdiff_t i = start + offset;
                T fresh = (1 - variance_momentum) * gradient[i] * gradient[i];
                variance[i] = variance_momentum * variance[i] + fresh;
                smoothed[i] = momentum * smoothed[i] + gain * gradient[i];
                T factor = correction * (1 / (root_of(variance[i]) + epsilon));
                weights[i] -= smoothed[i] * factor * rate;
            });
        });
    }
};

} // namespace kernels
