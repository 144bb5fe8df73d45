// Arithmetic by channel, made of CNTK's general operations on tensors, for any device. An argument
// called `each` has one number for each channel. The others have the batch's shape.
#pragma once
#include "abi/matrix.h"

template <class T> struct Channels {
    size_t count;
    size_t plane; // the numbers of one channel in one sample
    size_t samples;

    Channels(const Matrix<T> &x, const Matrix<T> &each)
        : count(count_of(each)), plane(x.GetNumRows() / count), samples(x.GetNumCols())
    {
    }

    // result = kept * result + factor * op(all, each)
    void apply(T kept, T factor, ElementWiseOperator op, const Matrix<T> &all,
               const Matrix<T> &each, Matrix<T> &result) const
    {
        Sizes sizes{{plane, count, samples}, 3};
        Steps whole{{1, static_cast<ptrdiff_t>(plane), static_cast<ptrdiff_t>(plane * count)}, 3};
        Steps repeated{{0, 1, 0}, 3};
        result.TensorOp(kept, all, each, factor, op, SUM, {}, sizes, {whole, repeated, whole}, {},
                        {});
    }

    // each = factor * the sum of op(a, b) over its channel. MAX of a matrix and itself is that
    // matrix.
    void sum(T factor, ElementWiseOperator op, const Matrix<T> &a, const Matrix<T> &b,
             Matrix<T> &each) const
    {
        Steps across{{static_cast<ptrdiff_t>(plane)}, 1};
        Steps next{{1}, 1};
        Steps within{{1, static_cast<ptrdiff_t>(plane * count)}, 2};
        Steps same{{0, 0}, 2};
        each.TensorOp(0, a, b, factor, op, SUM, {}, {{count}, 1}, {across, across, next},
                      {{plane, samples}, 2}, {within, within, same});
    }
};
