// Filling a matrix with one number. CNTK writes zeros on one thread, and any other number on two,
// whatever count the user has set. And `pad` fills its result for all the steps at each step of a
// recurrence, which wipes the earlier ones out.
#include "abi/nodes.h"
#include "kernels/tensors.h"
#include "takeovers/rehearsal.h"
#include "takeovers/support.h"

namespace {

// While a pad is at one step, these are its whole result and that step's part.
template <class T> thread_local const Matrix<T> *all_steps = nullptr;
template <class T> thread_local Matrix<T> *one_step = nullptr;

// Each returns false to leave the work to CNTK.
bool by_our_loops(Matrix<double> &, double) { return false; }

bool by_our_loops(Matrix<float> &matrix, float value)
{
    auto count = static_cast<ptrdiff_t>(count_of(matrix));
    bool is_plain_zero = __builtin_bit_cast(uint32_t, value) == 0;
    if (!is_tuned() || !is_dense_on_cpu(matrix) || count == 0)
        return false;
    if (is_plain_zero && rehearsal)
        rehearsal->note_zeroing(matrix.Data(), count);
    else
        kernels::fill(count, matrix.Data(), value);
    return true;
}

} // namespace

namespace Microsoft::MSR::CNTK {

template <class T> void Matrix<T>::SetValue(T value)
{
    Matrix &filled = this == all_steps<T> ? *one_step<T> : *this;
    if (!by_our_loops(filled, value))
        cntks<static_cast<FillingSetValue<T>>(&Matrix::SetValue)>(&filled, value);
}

template <class T> void PaddingNode<T>::ForwardProp(const FrameRange &steps)
{
    Matrix<T> part = this->ValueFor(steps);
    Meanwhile<const Matrix<T> *> told_of_whole(all_steps<T>, &this->value());
    Meanwhile<Matrix<T> *> told_of_part(one_step<T>, &part);
    cntks<&PaddingNode::ForwardProp>(this, steps);
}

template class Matrix<float>;
template class Matrix<double>;
template struct PaddingNode<float>;
template struct PaddingNode<double>;

} // namespace Microsoft::MSR::CNTK
