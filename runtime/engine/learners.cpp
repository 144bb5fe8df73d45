// The learners' steps: faster for dense gradients, and possible or right for sparse ones.
#include "cntk.h"
#include "loops.h"
#include <cmath>

namespace {

// A sparse gradient, written out on its own device.
template <class T> struct Dense : Matrix<T> {
    explicit Dense(const Matrix<T> &sparse) : Matrix<T>(sparse.GetNumRows(), sparse.GetNumCols(), sparse.GetDeviceId())
    {
        this->SetValue(0);
        Matrix<T>::ScaleAndAdd(1, sparse, *this);
    }
};

template <class T> bool is_sparse_on_cpu(const Matrix<T> &gradient) { return gradient.GetDeviceId() == CPU && gradient.GetMatrixType() == SPARSE; }

template <class T> bool suit_our_loops(const Matrix<T> &gradient, const Matrix<T> &weights, const Matrix<T> &state, size_t states)
{
    return is_tuned() && gradient.is_dense_on_cpu() && weights.is_dense_on_cpu() && state.is_dense_on_cpu() &&
           weights.count() == gradient.count() && state.count() == states * gradient.count();
}

template <class T> VECTORISED void momentum_step(long count, const T *gradient, T *smoothed, T *weights, T factor, T momentum)
{
    EACH(i, count) weights[i] -= smoothed[i] = factor * gradient[i] + momentum * smoothed[i];
}

template <class T> struct Adam {
    T rate, momentum, variance_momentum, correction, epsilon, gain;
};

template <class T> VECTORISED void adam_step(long count, const T *gradient, T *variance, T *smoothed, T *weights, Adam<T> adam)
{
    EACH(i, count) {
        variance[i] = adam.variance_momentum * variance[i] + (1 - adam.variance_momentum) * gradient[i] * gradient[i];
        smoothed[i] = adam.momentum * smoothed[i] + adam.gain * gradient[i];
        weights[i] -= smoothed[i] * (adam.correction * (1 / (std::sqrt(variance[i]) + adam.epsilon))) * adam.rate;
    }
}

} // namespace

template <class T> void Matrix<T>::MomentumSGDUpdate(Matrix &gradient, Matrix &smoothed, T rate, T momentum, T gain)
{
    if (!suit_our_loops(gradient, *this, smoothed, 1))
        return (this->*cntks<&Matrix::MomentumSGDUpdate>())(gradient, smoothed, rate, momentum, gain);
    T *given = gradient.Data(), *state = smoothed.Data(), *weights = Data();
    in_pieces(count(), [&](long at, long length) { momentum_step(length, given + at, state + at, weights + at, gain * rate, momentum); });
}

// On either device, CNTK's sparse branch leaves the rate out, and does nothing without momentum.
template <class T> void Matrix<T>::NesterovAcceleratedMomentumSGDUpdate(Matrix &gradient, Matrix &smoothed, T rate, T momentum, T gain)
{
    auto step = [&](Matrix &&dense) { (this->*cntks<&Matrix::NesterovAcceleratedMomentumSGDUpdate>())(dense, smoothed, rate, momentum, gain); };
    gradient.GetMatrixType() == SPARSE ? step(Dense<T>(gradient)) : step(std::move(gradient));
}

// This and the next two are called on the learner's state. As on a GPU, all of it moves at each step.
template <class T>
void Matrix<T>::AdamUpdate(Matrix &gradient, Matrix &weights, double steps, double rate, double momentum, double variance_momentum,
                           double epsilon, T gain, bool is_adamax)
{
    if (is_sparse_on_cpu(gradient)) {
        Dense<T> dense(gradient);
        return AdamUpdate(dense, weights, steps, rate, momentum, variance_momentum, epsilon, gain, is_adamax);
    }
    if (is_adamax && GetDeviceId() != CPU && GetNumCols() == 2 * weights.GetNumCols())
        ColumnSlice(0, weights.GetNumCols()).InplaceTruncateBottom(1e-30); // a GPU divides by these largest gradients
    if (is_adamax || !suit_our_loops(gradient, weights, *this, 2))
        return (this->*cntks<&Matrix::AdamUpdate>())(gradient, weights, steps, rate, momentum, variance_momentum, epsilon, gain, is_adamax);
    T correction = std::sqrt(1 - std::pow(variance_momentum, steps)) / (1 - std::pow(momentum, steps));
    Adam<T> adam{T(rate), T(momentum), T(variance_momentum), correction, T(epsilon), gain};
    T *given = gradient.Data(), *variance = Data(), *smoothed = variance + gradient.count(), *values = weights.Data();
    in_pieces(gradient.count(), [&](long at, long length) { adam_step(length, given + at, variance + at, smoothed + at, values + at, adam); });
}

template <class T>
void Matrix<T>::FSAdagradUpdate(Matrix &gradient, Matrix &weights, double target, double rate, double momentum, double variance_momentum, T gain)
{
    auto step = [&](Matrix &&dense) { (this->*cntks<&Matrix::FSAdagradUpdate>())(dense, weights, target, rate, momentum, variance_momentum, gain); };
    is_sparse_on_cpu(gradient) ? step(Dense<T>(gradient)) : step(std::move(gradient));
}

// It only scales the gradient, which the learner then adds to the weights.
template <class T> T Matrix<T>::RmsProp(Matrix &gradient, T gamma, T increase, T most, T decrease, T least, bool averages, bool has_begun)
{
    auto scale = [&](Matrix &dense) { return (this->*cntks<&Matrix::RmsProp>())(dense, gamma, increase, most, decrease, least, averages, has_begun); };
    if (!is_sparse_on_cpu(gradient) || gradient.GetFormat() != BLOCKS_OF_COLUMNS)
        return scale(gradient);
    Dense<T> dense(gradient);
    T average = scale(dense);
    const CPUSparseMatrix<T> &blocks = gradient.sparse();
    for (size_t block = 0, rows = gradient.GetNumRows(); block < blocks.GetBlockSize(); block++)
        std::copy_n(dense.Data() + blocks.BlockIdsLocation()[block] * rows, rows, blocks.Data() + block * rows);
    return average;
}

#define EMIT(T)                                                                                           \
    template void Matrix<T>::MomentumSGDUpdate(Matrix &, Matrix &, T, T, T);                              \
    template void Matrix<T>::NesterovAcceleratedMomentumSGDUpdate(Matrix &, Matrix &, T, T, T);           \
    template void Matrix<T>::AdamUpdate(Matrix &, Matrix &, double, double, double, double, double, T, bool); \
    template void Matrix<T>::FSAdagradUpdate(Matrix &, Matrix &, double, double, double, double, T);      \
    template T Matrix<T>::RmsProp(Matrix &, T, T, T, T, T, bool, bool);
FOR_BOTH_TYPES(EMIT)
