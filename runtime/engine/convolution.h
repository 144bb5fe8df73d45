// CNTK's own description of a convolution or a pooling, and the object that computes one.
#pragma once
#include "cntk.h"

#pragma GCC visibility push(default)
namespace Microsoft::MSR::CNTK {

enum class PoolKind { NONE, MAX, AVERAGE };
enum class ConvolutionEngineKind { ALL = 15 };

struct ConvolveGeometry {
    TensorShape in, out, kernel, maps, stride, dilation;
    std::vector<bool> is_shared, is_padded;
    TensorShape lower_padding, upper_padding;
    char tables[176];
    size_t kernel_count;
    size_t groups; // not in 2.5.1, which builds a grouped convolution from plain ones

#if RELEASE > 251
#define GROUPS_PARAMETER size_t groups,
#define GROUPS groups,
#else
#define GROUPS_PARAMETER
#define GROUPS
#endif
#define SHAPE_PARAMETERS                                                                                     \
    const TensorShape &shape, const TensorShape &kernel, const TensorShape &maps, const TensorShape &stride, \
        const std::vector<bool> &is_shared, const std::vector<bool> &is_padded, const TensorShape &lower,    \
        const TensorShape &upper, const TensorShape &dilation, GROUPS_PARAMETER bool rounds_up, bool is_free, bool is_final
    static TensorShape ComputeOutputShape(SHAPE_PARAMETERS);
    static TensorShape ComputeInputShape(SHAPE_PARAMETERS);
};

// CNTK deletes an engine through its virtual destructor, and calls the rest through these methods.
template <class T> struct ConvolutionEngine {
    virtual ~ConvolutionEngine();
    void ForwardPooling(const Matrix<T> &x, Matrix<T> &y);
    void MaxUnpooling(const Matrix<T> &y, const Matrix<T> &pooled, Matrix<T> &x);
    static std::unique_ptr<ConvolutionEngine> Create(std::shared_ptr<ConvolveGeometry>, int device, ImageLayoutKind,
                                                     size_t most_samples, PoolKind, ConvolutionEngineKind,
                                                     std::wstring node, bool is_deterministic, bool counts_padding,
                                                     bool is_free);
};

} // namespace Microsoft::MSR::CNTK
#pragma GCC visibility pop
