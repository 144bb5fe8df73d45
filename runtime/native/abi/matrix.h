// The matrices of CNTK's library for mathematics. Each column is one sample.
#pragma once
#include "abi/tensors.h"
#include "layout.h"
#include "theirs.h"

class half;

namespace Microsoft::MSR::CNTK {

constexpr int CPU = -1; // a device's number
enum MatrixType { UNDETERMINED, DENSE, SPARSE };
enum MatrixFormat { COLUMN_MAJOR = 0, COMPRESSED_COLUMNS = 6, BLOCKS_OF_COLUMNS = 8 };
class DataTransferer;
class RNGHandle;
template <class T> class QuantizedMultiplier;

struct RnnAttributes {
    bool is_bidirectional;
    size_t layers;
    size_t hidden;
    theirs::wstring cell;
};

template <class T> struct CPUMatrix {
    T *Data() const;
    static int GetOptimizationFlags(); // 0 after disable_cpueval_optimization

    void MaxROIPoolingForward(size_t boxes, size_t images, size_t channels, size_t width,
                              size_t height, size_t columns, size_t rows, const CPUMatrix &corners,
                              CPUMatrix &maxima, CPUMatrix &places, double scale) const;
    void MaxROIPoolingBackward(size_t boxes, size_t images, size_t channels, size_t width,
                               size_t height, size_t columns, size_t rows, const CPUMatrix &corners,
                               CPUMatrix &gradient, CPUMatrix &places, double scale) const;
};

template <class T> struct CPUSparseMatrix {
    T *Data() const;
    size_t GetBlockSize() const; // their number
    size_t *BlockIdsLocation() const;
    void SetBlockSize(size_t count);
    int *MajorIndexLocation() const;     // the row of each number
    int *SecondaryIndexLocation() const; // the start of each column
    void RequireSizeAndAllocate(size_t rows, size_t columns, size_t nonzeros, bool only_grows,
                                bool keeps_values);
};

template <class T> class Matrix {
    alignas(void *) char fields[layout::MATRIX_SIZE];

public:
    Matrix(size_t rows, size_t columns, int device, MatrixType type = DENSE,
           MatrixFormat format = COLUMN_MAJOR, size_t nonzeros = 0);
    Matrix(const Matrix &) = delete;
    ~Matrix();

    T *Data() const;
    T *CopyToArray() const;
    size_t GetNumRows() const;
    size_t GetNumCols() const;
    int GetDeviceId() const;
    MatrixType GetMatrixType() const;
    MatrixFormat GetFormat() const;

    void Resize(size_t rows, size_t columns, size_t nonzeros = 0, bool only_grows = true,
                bool keeps_values = false);
    void Reset(); // a sparse one becomes all zeros
    void Reshape(size_t rows, size_t columns);
    Matrix ColumnSlice(size_t first, size_t count) const;
    void SetValue(T value);
    void SetValue(size_t rows, size_t columns, int device, T *values, size_t flags = 0,
                  DataTransferer *transferer = nullptr);
    void AssignValuesOf(const Matrix &other);
    void MaskColumnsValue(const Matrix<char> &mask, T value, size_t columns_per_entry);
    Matrix &DoGatherColumnsOf(T beta, const Matrix &indices, const Matrix &from, T alpha);
    Matrix &ScatterToIndices(const Matrix &values, const Matrix &indices, size_t width,
                             const Matrix<char> *mask); // 2.5.1 has no mask
    static void ScaleAndAdd(T factor, const Matrix &term, Matrix &sum);
    static void MultiplyAndWeightedAdd(T alpha, const Matrix &a, bool transposes_a, const Matrix &b,
                                       bool transposes_b, T beta, Matrix &product,
                                       theirs::shared_ptr<QuantizedMultiplier<T>> quantized);

    // This becomes beta * this + alpha * the reduction of op's values.
    void TensorOp(T beta, const Matrix &a, T alpha, ElementWiseOperator op,
                  ElementWiseOperator reduction, const OffsetsOf<2> &offsets, const Sizes &sizes,
                  const StepsOf<2> &steps, const Sizes &reduced, const StepsOf<2> &reduced_steps);
    void TensorOp(T beta, const Matrix &a, const Matrix &b, T alpha, ElementWiseOperator op,
                  ElementWiseOperator reduction, const OffsetsOf<3> &offsets, const Sizes &sizes,
                  const StepsOf<3> &steps, const Sizes &reduced, const StepsOf<3> &reduced_steps);
    void TensorOp(T beta, const Matrix &a, const Matrix &b, const Matrix &c, T alpha,
                  ElementWiseOperator op, ElementWiseOperator reduction,
                  const OffsetsOf<4> &offsets, const Sizes &sizes, const StepsOf<4> &steps,
                  const Sizes &reduced, const StepsOf<4> &reduced_steps);

    void SetUniformRandomMask(T rate, T scale, RNGHandle &random);
    void SetGaussianRandomValue(RNGHandle &random, T mean, T deviation);
    Matrix &AssignLogSoftmaxOf(const Matrix &x, bool by_column);
    Matrix &InplaceExp();
    Matrix &InplaceTruncateBottom(T least);
    void VectorMax(Matrix &places, Matrix &values, bool by_column, int count) const;

    // A column of `states` is one sequence's labels, with blanks around each, and a mark at each
    // end.
    using Numbers = const theirs::vector<size_t> &;
    Matrix &AssignCTCScore(const Matrix &scores, Matrix &alpha, Matrix &beta, const Matrix &states,
                           const Matrix &bounds, Matrix &loss, Numbers lanes, Numbers begins,
                           Numbers lengths, Numbers state_counts, size_t lane_count, size_t steps,
                           size_t blank, int delay, bool by_column);

    // These two are called on the weights.
    void MomentumSGDUpdate(Matrix &gradient, Matrix &smoothed, T rate, T momentum, T gain);
    void NesterovAcceleratedMomentumSGDUpdate(Matrix &gradient, Matrix &smoothed, T rate,
                                              T momentum, T gain);
    // These three are called on the learner's state.
    void AdamUpdate(Matrix &gradient, Matrix &weights, double steps, double rate, double momentum,
                    double variance_momentum, double epsilon, T gain, bool is_adamax);
    void FSAdagradUpdate(Matrix &gradient, Matrix &weights, double target, double rate,
                         double momentum, double variance_momentum, T gain);
    T RmsProp(Matrix &gradient, T gamma, T increase, T most, T decrease, T least, bool averages,
              bool has_begun);

    // These are called on the output.
    void RNNForward(const Matrix &x, const Matrix &weights, size_t x_width, size_t y_width,
                    const theirs::vector<size_t> &counts, const RnnAttributes &attributes,
                    Matrix &reserve, Matrix &workspace);
    void RNNBackwardData(const Matrix &dy, const Matrix &weights, Matrix &dx,
                         const RnnAttributes &attributes, Matrix &reserve, Matrix &workspace);
    void RNNBackwardWeights(const Matrix &x, const Matrix &y, Matrix &dw,
                            const RnnAttributes &attributes, Matrix &reserve, Matrix &workspace);
};

// The overloads of one name, by which a takeover finds the original.
template <class T> using FillingSetValue = void (Matrix<T>::*)(T);
template <class T>
using BinaryTensorOp = void (Matrix<T>::*)(T, const Matrix<T> &, const Matrix<T> &, T,
                                           ElementWiseOperator, ElementWiseOperator,
                                           const OffsetsOf<3> &, const Sizes &, const StepsOf<3> &,
                                           const Sizes &, const StepsOf<3> &);
template <class T>
using TernaryTensorOp = void (Matrix<T>::*)(T, const Matrix<T> &, const Matrix<T> &,
                                            const Matrix<T> &, T, ElementWiseOperator,
                                            ElementWiseOperator, const OffsetsOf<4> &,
                                            const Sizes &, const StepsOf<4> &, const Sizes &,
                                            const StepsOf<4> &);

// Before it runs its own scalar loops, CNTK asks these three whether MKL can do the job.
template <class T>
bool CPUMatrixSpecialUnaryTensorOpImpl(T beta, const CPUMatrix<T> &a, CPUMatrix<T> &out, T alpha,
                                       ElementWiseOperator op, ElementWiseOperator reduction,
                                       const OffsetsOf<2> &offsets, const Sizes &sizes,
                                       const StepsOf<2> &steps, const Sizes &reduced,
                                       const StepsOf<2> &reduced_steps);
template <class T>
bool CPUMatrixSpecialBinaryTensorOpImpl(T beta, const CPUMatrix<T> &a, const CPUMatrix<T> &b,
                                        CPUMatrix<T> &out, T alpha, ElementWiseOperator op,
                                        ElementWiseOperator reduction, const OffsetsOf<3> &offsets,
                                        const Sizes &sizes, const StepsOf<3> &steps,
                                        const Sizes &reduced, const StepsOf<3> &reduced_steps);
template <class T>
bool CPUMatrixSpecialTernaryTensorOpImpl(T beta, const CPUMatrix<T> &a, const CPUMatrix<T> &b,
                                         const CPUMatrix<T> &c, CPUMatrix<T> &out, T alpha,
                                         ElementWiseOperator op, ElementWiseOperator reduction,
                                         const OffsetsOf<4> &offsets, const Sizes &sizes,
                                         const StepsOf<4> &steps, const Sizes &reduced,
                                         const StepsOf<4> &reduced_steps);

} // namespace Microsoft::MSR::CNTK

template <class T> size_t count_of(const Matrix<T> &matrix)
{
    return matrix.GetNumRows() * matrix.GetNumCols();
}

template <class T> bool is_dense_on_cpu(const Matrix<T> &matrix)
{
    return matrix.GetDeviceId() == CPU && matrix.GetMatrixType() == DENSE;
}

template <class T> bool is_sparse_on_cpu(const Matrix<T> &matrix)
{
    return matrix.GetDeviceId() == CPU && matrix.GetMatrixType() == SPARSE;
}

template <class T> CPUSparseMatrix<T> &sparse_storage_of(const Matrix<T> &matrix)
{
    return *layout::field_of<CPUSparseMatrix<T> *>(&matrix, layout::MATRIX_SPARSE_STORAGE);
}
