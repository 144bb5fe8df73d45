// What the engine uses of CNTK's C++, declared so that the compiler arrives at the same symbols.
//
// The engine comes before CNTK's libraries in the dynamic linker's order. So to define one of these
// functions is to take it over, and `cntks` then finds the original. The offsets are those of the
// released binaries, which never change.
#pragma once
#include <array>
#include <cstddef>
#include <cstring>
#include <dlfcn.h>
#include <memory>
#include <string>
#include <vector>

#pragma GCC visibility push(default)
namespace Microsoft::MSR::CNTK {

constexpr int CPU = -1; // a device's number
enum MatrixType { UNDETERMINED, DENSE, SPARSE };
enum MatrixFormat { COLUMN_MAJOR = 0, BLOCKS_OF_COLUMNS = 8 };
enum ImageLayoutKind { HWC, CHW };
class DataTransferer;
class FrameRange;
class RNGHandle;
struct RnnAttributes;

// 2.5.1 has fewer functions, and so lower numbers.
constexpr int IS_LATER = RELEASE > 251;
enum ElementWiseOperator {
    COPY = 2, NEGATE, ABS = 5, SIGMOID = 8, TANH, SQUARE = 11, ROOT, EXP, RELU = 15,
    STABLE_SIGMOID = 24 + 2 * IS_LATER,
    COPY_IF = 30 + 4 * IS_LATER, COPY_IF_NOT, SUM, DIFFERENCE, PRODUCT, QUOTIENT, LOG_SUM,
    MAX = LOG_SUM + 2, MIN, LESS = MIN + 3, EQUAL, GREATER, GREATER_EQUAL, NOT_EQUAL, LESS_EQUAL,
    SIGMOID_GRADIENT = SUM + 20, TANH_GRADIENT, RELU_GRADIENT, TAN_GRADIENT = 62, ROOT_GRADIENT = 65 + 6 * IS_LATER,
    CHOICE = 69 + 7 * IS_LATER, CLIP, COPY_IF_EQUAL = CLIP + 2, TIMES_EXP_OF_DIFFERENCE, TIMES_QUOTIENT,
};

// The sizes of axes, or the steps along them. Axis 0 changes fastest.
template <class T> struct SmallVector {
    T of[12];
    size_t count;
};

using Sizes = SmallVector<size_t>;
using Steps = SmallVector<ptrdiff_t>;

// What an operation on tensors does, and where. The arrays go by argument, and end with the result.
#define TENSOR_PLACES(N)                                                                         \
    ElementWiseOperator op, ElementWiseOperator reduction, const std::array<size_t, N> &offsets, \
        const Sizes &sizes, const std::array<Steps, N> &steps, const Sizes &reduced,             \
        const std::array<Steps, N> &reduced_steps

struct TensorShape {
    Sizes sizes;
    Steps steps;
    size_t offset, allocation;

    TensorShape &NarrowTo(size_t axis, size_t begin, size_t end, int stride);
    size_t rank() const { return sizes.count; }
    long along(size_t axis) const { return sizes.of[rank() == 1 ? 0 : axis]; } // one size serves all
};

// The sizes of an ROI pooling: an image's boxes, the images, and one image and one result.
#define REGION_SIZES size_t boxes, size_t images, size_t channels, size_t width, size_t height, size_t columns, size_t rows

template <class T> struct CPUMatrix {
    T *Data() const;
    void MaxROIPoolingForward(REGION_SIZES, const CPUMatrix &corners, CPUMatrix &maxima, CPUMatrix &places, double scale) const;
    void MaxROIPoolingBackward(REGION_SIZES, const CPUMatrix &corners, CPUMatrix &gradient, CPUMatrix &places, double scale) const;
};

template <class T> struct CPUSparseMatrix {
    T *Data() const;
    size_t GetBlockSize() const; // their number
    size_t *BlockIdsLocation() const;
};

// Each column is one sample.
template <class T> class Matrix {
    void *before[3];
    const void *stored;
    void *after[13];

public:
    Matrix(size_t rows, size_t columns, int device, MatrixType = DENSE, MatrixFormat = COLUMN_MAJOR, size_t = 0);
    Matrix(const Matrix &) = delete;
    ~Matrix();
    const CPUSparseMatrix<T> &sparse() const { return *(const CPUSparseMatrix<T> *)stored; }
    size_t count() const { return GetNumRows() * GetNumCols(); }
    bool is_dense_on_cpu() const { return GetDeviceId() == CPU && GetMatrixType() == DENSE; }

    T *Data() const;
    T *CopyToArray() const;
    size_t GetNumRows() const;
    size_t GetNumCols() const;
    int GetDeviceId() const;
    MatrixType GetMatrixType() const;
    MatrixFormat GetFormat() const;
    void Resize(size_t rows, size_t columns, size_t nonzeros = 0, bool only_grows = true, bool keeps_values = false);
    void SetValue(T);
    void SetValue(size_t rows, size_t columns, int device, T *values, size_t flags = 0, DataTransferer * = nullptr);
    void AssignValuesOf(const Matrix &);
    void Reshape(size_t rows, size_t columns);
    Matrix ColumnSlice(size_t first, size_t count) const;
    void MaskColumnsValue(const Matrix<char> &mask, T value, size_t columns_per_entry);
    Matrix &DoGatherColumnsOf(T beta, const Matrix &indices, const Matrix &from, T alpha);
    void TensorOp(T beta, const Matrix &, T alpha, TENSOR_PLACES(2));
    void TensorOp(T beta, const Matrix &, const Matrix &, T alpha, TENSOR_PLACES(3));
    void TensorOp(T beta, const Matrix &, const Matrix &, const Matrix &, T alpha, TENSOR_PLACES(4));
    static void ScaleAndAdd(T factor, const Matrix &, Matrix &sum);

    void SetUniformRandomMask(T rate, T scale, RNGHandle &);
    Matrix &AssignLogSoftmaxOf(const Matrix &, bool by_column);
    Matrix &InplaceExp();
    void VectorMax(Matrix &places, Matrix &values, bool by_column, int count) const;
    Matrix &InplaceTruncateBottom(T least);

    void MomentumSGDUpdate(Matrix &gradient, Matrix &smoothed, T rate, T momentum, T gain);
    void NesterovAcceleratedMomentumSGDUpdate(Matrix &gradient, Matrix &smoothed, T rate, T momentum, T gain);
    void AdamUpdate(Matrix &gradient, Matrix &weights, double steps, double rate, double momentum,
                    double variance_momentum, double epsilon, T gain, bool is_adamax);
    void FSAdagradUpdate(Matrix &gradient, Matrix &weights, double target, double rate, double momentum,
                         double variance_momentum, T gain);
    T RmsProp(Matrix &gradient, T gamma, T increase, T most, T decrease, T least, bool averages, bool has_begun);

    void RNNForward(const Matrix &x, const Matrix &weights, size_t x_width, size_t y_width,
                    const std::vector<size_t> &counts, const RnnAttributes &, Matrix &reserve, Matrix &workspace);
    void RNNBackwardData(const Matrix &dy, const Matrix &weights, Matrix &dx, const RnnAttributes &,
                         Matrix &reserve, Matrix &workspace);
    void RNNBackwardWeights(const Matrix &x, const Matrix &y, Matrix &dw, const RnnAttributes &, Matrix &reserve,
                            Matrix &workspace);
};

} // namespace Microsoft::MSR::CNTK
#pragma GCC visibility pop

using namespace Microsoft::MSR::CNTK;

// Gives CNTK's own version of a function or method that the engine has taken over.
template <auto ours> auto cntks()
{
    static const auto found = [] {
        auto function = ours;
        void *address; // a pointer to a method that is not virtual starts with this too
        std::memcpy(&address, &function, sizeof address);
        Dl_info symbol;
        dladdr(address, &symbol);
        address = dlsym(RTLD_NEXT, symbol.dli_sname);
        std::memcpy(&function, &address, sizeof address);
        return function;
    }();
    return found;
}

// Raises a ValueError in Python, which starts with the node's name.
[[noreturn]] void refuse(const std::wstring &node, const char *format, ...) __attribute__((format(printf, 2, 3)));

// Makes the compiler emit the macro's declarations for both types that a CPU computes in.
#define FOR_BOTH_TYPES(EMIT) EMIT(float) EMIT(double)
