#pragma once
#include "cntk.h"

#pragma GCC visibility push(default)
namespace Microsoft::MSR::CNTK {

// `averaging` is the batch's weight in the running statistics, and `blending` is theirs in this pass.
#define FORWARD_PARAMETERS(T)                                                                                  \
    const Matrix<T> &x, const Matrix<T> &scale, const Matrix<T> &bias, bool only_infers, double averaging,     \
        double blending, Matrix<T> &running_mean, Matrix<T> &running_variance, Matrix<T> &y, double epsilon,   \
        Matrix<T> &mean, Matrix<T> &inverse_deviation
#define BACKWARD_PARAMETERS(T)                                                                                 \
    const Matrix<T> &x, const Matrix<T> &dy, Matrix<T> &dx, const Matrix<T> &scale, double blending,           \
        const Matrix<T> &mean, const Matrix<T> &inverse_deviation, Matrix<T> &dscale, Matrix<T> &dbias, bool adds

template <class T, class Statistic> struct BatchNormEngine {
    void Forward(FORWARD_PARAMETERS(T));
    void Backward(BACKWARD_PARAMETERS(T));
};

} // namespace Microsoft::MSR::CNTK
#pragma GCC visibility pop
