// The learners' steps: faster for dense gradients, and possible or right for sparse ones.
#include "kernels/learners.h"
#include "takeovers/support.h"

namespace {

// A sparse gradient, written out on its own device.
template <class T> struct Dense : Like<T> {
    explicit Dense(const Matrix<T> &sparse) : Like<T>(sparse)
    {
        this->SetValue(0);
        Matrix<T>::ScaleAndAdd(1, sparse, *this);
    }
};

// The state has that many numbers for each weight.
template <class T>
bool suit_our_loops(const Matrix<T> &gradient, const Matrix<T> &weights, const Matrix<T> &state,
                    size_t per_weight)
{
    bool are_dense =
        is_dense_on_cpu(gradient) && is_dense_on_cpu(weights) && is_dense_on_cpu(state);
    size_t count = count_of(weights);
    return is_tuned() && are_dense && count_of(gradient) == count &&
           count_of(state) == per_weight * count;
}

} // namespace

namespace Microsoft::MSR::CNTK {

template <class T>
void Matrix<T>::MomentumSGDUpdate(Matrix &gradient, Matrix &smoothed, T rate, T momentum, T gain)
{
    kernels::Momentum<T> learner{rate, momentum, gain};
    if (is_sparse_on_cpu(gradient) && gradient.GetFormat() == BLOCKS_OF_COLUMNS && momentum != 0 &&
        gradient.GetNumRows() == GetNumRows() && count_of(gradient) == count_of(*this) &&
        suit_our_loops(*this, *this, smoothed, 1)) {
        const CPUSparseMatrix<T> &blocks = sparse_storage_of(gradient);
        size_t rows = GetNumRows();
        T *values = blocks.Data();
        T *state = smoothed.Data();
        T *weights = Data();
        for (size_t block = 0; block < blocks.GetBlockSize(); block++) {
            size_t start = blocks.BlockIdsLocation()[block] * rows;
            learner.step_in_column(rows, values + block * rows, state + start, weights + start);
        }
        return;
    }
    if (!suit_our_loops(gradient, *this, smoothed, 1))
        return cntks<&Matrix::MomentumSGDUpdate>(this, gradient, smoothed, rate, momentum, gain);
    learner.step(count_of(*this), gradient.Data(), smoothed.Data(), Data());
}

// On either device, CNTK's sparse branch leaves the rate out, and does nothing without momentum.
template <class T>
void Matrix<T>::NesterovAcceleratedMomentumSGDUpdate(Matrix &gradient, Matrix &smoothed, T rate,
                                                     T momentum, T gain)
{
    if (gradient.GetMatrixType() == SPARSE) {
        Dense<T> dense(gradient);
        return NesterovAcceleratedMomentumSGDUpdate(dense, smoothed, rate, momentum, gain);
    }
    cntks<&Matrix::NesterovAcceleratedMomentumSGDUpdate>(this, gradient, smoothed, rate, momentum,
                                                         gain);
}

// With a sparse gradient, all of the state moves at each step, as on a GPU.
template <class T>
void Matrix<T>::AdamUpdate(Matrix &gradient, Matrix &weights, double steps, double rate,
                           double momentum, double variance_momentum, double epsilon, T gain,
                           bool is_adamax)
{
    if (is_sparse_on_cpu(gradient)) {
        Dense<T> dense(gradient);
        return AdamUpdate(dense, weights, steps, rate, momentum, variance_momentum, epsilon, gain,
                          is_adamax);
    }
    // A GPU divides by the largest gradients so far, which are the first half of the state.
    if (is_adamax && GetDeviceId() != CPU && GetNumCols() == 2 * weights.GetNumCols())
        ColumnSlice(0, weights.GetNumCols()).InplaceTruncateBottom(1e-30);
    if (is_adamax || !suit_our_loops(gradient, weights, *this, 2)) {
        return cntks<&Matrix::AdamUpdate>(this, gradient, weights, steps, rate, momentum,
                                          variance_momentum, epsilon, gain, is_adamax);
    }
    double of_variance = __builtin_sqrt(1 - __builtin_pow(variance_momentum, steps));
    double correction = of_variance / (1 - __builtin_pow(momentum, steps));
    kernels::Adam<T> learner{T(rate),       T(momentum), T(variance_momentum),
                             T(correction), T(epsilon),  gain};
    size_t count = count_of(weights);
    learner.step(count, gradient.Data(), Data(), Data() + count, weights.Data());
}

template <class T>
void Matrix<T>::FSAdagradUpdate(Matrix &gradient, Matrix &weights, double target, double rate,
                                double momentum, double variance_momentum, T gain)
{
    if (is_sparse_on_cpu(gradient)) {
        Dense<T> dense(gradient);
        return FSAdagradUpdate(dense, weights, target, rate, momentum, variance_momentum, gain);
    }
    cntks<&Matrix::FSAdagradUpdate>(this, gradient, weights, target, rate, momentum,
                                    variance_momentum, gain);
}

// It only scales the gradient, which the learner then adds to the weights.
template <class T>
T Matrix<T>::RmsProp(Matrix &gradient, T gamma, T increase, T most, T decrease, T least,
                     bool averages, bool has_begun)
{
    if (!is_sparse_on_cpu(gradient) || gradient.GetFormat() != BLOCKS_OF_COLUMNS) {
        return cntks<&Matrix::RmsProp>(this, gradient, gamma, increase, most, decrease, least,
                                       averages, has_begun);
    }
    Dense<T> dense(gradient);
    T average = RmsProp(dense, gamma, increase, most, decrease, least, averages, has_begun);
    const CPUSparseMatrix<T> &blocks = sparse_storage_of(gradient);
    size_t rows = gradient.GetNumRows();
    for (size_t block = 0; block < blocks.GetBlockSize(); block++) {
        const T *column = dense.Data() + blocks.BlockIdsLocation()[block] * rows;
        std::copy_n(column, rows, blocks.Data() + block * rows);
    }
    return average;
}

template class Matrix<float>;
template class Matrix<double>;

} // namespace Microsoft::MSR::CNTK
