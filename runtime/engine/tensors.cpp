// Before it runs its own scalar loops, CNTK asks these three functions whether MKL can do the job.
#include "tensors.h"

#define HOW(N) CPUMatrix<T> &out, T alpha, TENSOR_PLACES(N)
#define SAME_WAY out, alpha, op, reduction, offsets, sizes, steps, reduced, reduced_steps

template <class T, size_t N> static bool by_our_loops(T beta, Arguments arguments, HOW(N))
{
    // The formula that CNTK gives MKL makes a NaN of relu(-inf).
    if (!(is_tuned() || op == RELU) || !loop_for(op))
        return false;
    for (size_t i = 0; i < N - 1; i++)
        arguments[i] += offsets[i];
    Operation job{N - 1, arguments, out.Data() + offsets[N - 1], alpha, beta, sizes, reduced, &steps[0], &reduced_steps[0]};
    return reduced.count ? reduce_elements(op, reduction, job) : map_elements(op, job);
}

#pragma GCC visibility push(default)
namespace Microsoft::MSR::CNTK {

template <class T> bool CPUMatrixSpecialUnaryTensorOpImpl(T beta, const CPUMatrix<T> &a, HOW(2))
{
    return by_our_loops(beta, {a.Data()}, SAME_WAY) ||
           cntks<&CPUMatrixSpecialUnaryTensorOpImpl<T>>()(beta, a, SAME_WAY);
}

template <class T>
bool CPUMatrixSpecialBinaryTensorOpImpl(T beta, const CPUMatrix<T> &a, const CPUMatrix<T> &b, HOW(3))
{
    return by_our_loops(beta, {a.Data(), b.Data()}, SAME_WAY) ||
           cntks<&CPUMatrixSpecialBinaryTensorOpImpl<T>>()(beta, a, b, SAME_WAY);
}

template <class T>
bool CPUMatrixSpecialTernaryTensorOpImpl(T beta, const CPUMatrix<T> &a, const CPUMatrix<T> &b,
                                         const CPUMatrix<T> &c, HOW(4))
{
    return by_our_loops(beta, {a.Data(), b.Data(), c.Data()}, SAME_WAY); // MKL does none of these
}

using T = float;
using Argument = const CPUMatrix<T> &;
template bool CPUMatrixSpecialUnaryTensorOpImpl(T, Argument, HOW(2));
template bool CPUMatrixSpecialBinaryTensorOpImpl(T, Argument, Argument, HOW(3));
template bool CPUMatrixSpecialTernaryTensorOpImpl(T, Argument, Argument, Argument, HOW(4));

} // namespace Microsoft::MSR::CNTK
#pragma GCC visibility pop
