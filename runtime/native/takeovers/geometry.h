// What convolution and pooling share: reading CNTK's geometry, and its matrices.
#pragma once
#include "abi/engines.h"
#include "kernels/sliding.h"
#include "takeovers/support.h"
#include <optional>

inline bool flag_along(const theirs::vector<bool> &flags, size_t axis)
{
    return flags[flags.size() == 1 ? 0 : axis];
}

// Tells whether a kernel takes in all the channels, which lie along the last axis. A dilation that
// was given as one number reaches that axis too, and must be ignored there, as cuDNN does.
inline bool spans_the_channels(const TensorShape &in, const TensorShape &kernel, ptrdiff_t groups)
{
    size_t last = rank_of(in) - 1;
    return rank_of(in) > 1 && rank_of(kernel) == rank_of(in) &&
           size_along(kernel, last) * groups == size_along(in, last);
}

// Gives nothing for kernels that differ from place to place, or whose maps lie along several axes.
std::optional<kernels::Windows> convolution_windows(const ConvolveGeometry &geometry);
std::optional<kernels::Windows> pooling_windows(const ConvolveGeometry &geometry);

bool reaches_the_padding(const kernels::Windows &windows);

// Before 2.7, CNTK gives MKL padding that it cannot take, and in 2.6 its own engines take a window
// at the edge for an inner one. In any release, MKL's code for AVX2 misreads a negative padding.
bool cntk_would_pad_wrongly(const kernels::Windows &windows);

// pooling.cpp has this. It gives null to leave the work to CNTK's engine.
template <class T>
std::unique_ptr<OwnEngine<T>> our_pooling(const ConvolveGeometry &geometry, int device,
                                          PoolKind kind, bool counts_padding,
                                          std::wstring_view node);

// A matrix with one sample in each column, as every engine takes for granted. That of an operand
// with no batch axis has its first axis for rows, and all the others for columns.
template <class T> class Samples {
    Matrix<T> &given;
    std::unique_ptr<Matrix<T>> reshaped;

public:
    Samples(const Matrix<T> &matrix, const TensorShape &shape)
        : given(const_cast<Matrix<T> &>(matrix))
    {
        size_t size = count_of(shape.sizes);
        if (matrix.GetNumRows() == size)
            return;
        if (size == 0 || count_of(matrix) % size != 0)
            refuse({}, "%zu numbers are no whole samples of %zu", count_of(matrix), size);
        reshaped.reset(new Matrix<T>(matrix.ColumnSlice(0, matrix.GetNumCols())));
        reshaped->Reshape(size, count_of(matrix) / size);
    }

    Matrix<T> &operator*() const { return reshaped ? *reshaped : given; }
};

// Gives the number of samples, which all those matrices must have.
template <class T, class... Others>
ptrdiff_t batch_of(const Matrix<T> &first, const Others &...others)
{
    if (!is_dense_on_cpu(first) || !(is_dense_on_cpu(others) && ...))
        refuse({}, "convolution and pooling take no sparse input");
    if (((others.GetNumCols() != first.GetNumCols()) || ...))
        refuse({}, "a convolution's or pooling's input and output differ in their samples");
    return static_cast<ptrdiff_t>(first.GetNumCols());
}
