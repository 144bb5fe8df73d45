// The objects that compute convolution, pooling and batch normalisation for a node.
#pragma once
#include "abi/matrix.h"
#include <memory>

namespace Microsoft::MSR::CNTK {

enum ImageLayoutKind { HWC, CHW };
enum class PoolKind { NONE, MAX, AVERAGE };
enum class ConvolutionEngineKind { ALL = 15 };

struct ConvolveGeometry {
    using Shape = const TensorShape &;
    using Flags = const theirs::vector<bool> &;

    TensorShape in, out, kernel, maps, stride, dilation;
    theirs::vector<bool> is_shared, is_padded;
    TensorShape lower_padding, upper_padding;
    char tables[layout::GEOMETRY_TABLES_SIZE];
    size_t kernel_count;
    size_t groups; // not in 2.5.1, which builds a grouped convolution from plain ones

    static TensorShape ComputeOutputShape(Shape in, Shape kernel, Shape maps, Shape stride,
                                          Flags is_shared, Flags is_padded, Shape lower,
                                          Shape upper, Shape dilation,
#if RELEASE > 251
                                          size_t groups,
#endif
                                          bool rounds_up, bool is_free, bool is_final);
    static TensorShape ComputeInputShape(Shape out, Shape kernel, Shape maps, Shape stride,
                                         Flags is_shared, Flags is_padded, Shape lower, Shape upper,
                                         Shape dilation,
#if RELEASE > 251
                                         size_t groups,
#endif
                                         bool rounds_up, bool is_free, bool is_final);
};

// x is the input, w the kernels and y the output. dx, dw and dy are their gradients.
template <class T> struct ConvolutionEngine {
    using In = const Matrix<T> &;
    using Out = Matrix<T> &;

    virtual ~ConvolutionEngine();
    theirs::shared_ptr<ConvolveGeometry> geometry;

    void Forward(In x, In w, Out y, Out workspace);
    void BackwardData(In dy, In w, Out dx, bool adds, Out workspace);
    void BackwardKernel(In dy, In x, Out dw, bool adds, bool may_reuse, Out workspace);
    void ForwardPooling(In x, Out y);
    void BackwardPooling(In y, In dy, In x, Out dx, bool adds);
    void MaxUnpooling(In y, In pooled, Out x);

    static std::unique_ptr<ConvolutionEngine>
    Create(theirs::shared_ptr<ConvolveGeometry> geometry, int device, ImageLayoutKind layout,
           size_t most_samples, PoolKind kind, ConvolutionEngineKind allowed, theirs::wstring node,
           bool is_deterministic, bool counts_padding, bool is_free);
};

template <class T, class Statistic> struct BatchNormEngine {
    using In = const Matrix<T> &;
    using Out = Matrix<T> &;

    // `averaging` is the batch's weight in the running statistics, and `blending` is their weight
    // in this pass.
    void Forward(In x, In scale, In bias, bool only_infers, double averaging, double blending,
                 Out running_mean, Out running_variance, Out y, double epsilon, Out mean,
                 Out inverse_deviation);
    void Backward(In x, In dy, Out dx, In scale, double blending, In mean, In inverse_deviation,
                  Out dscale, Out dbias, bool adds);
};

} // namespace Microsoft::MSR::CNTK

// The base of an engine of ours. It has the fields and the virtual methods of a ConvolutionEngine,
// in their order, and the methods above end in these.
template <class T> struct OwnEngine {
    using In = const Matrix<T> &;
    using Out = Matrix<T> &;

    virtual ~OwnEngine() = default;
    virtual bool can_overwrite_gradients() const { return true; }
    virtual void check() {}
    virtual void prepare_convolution() {}
    virtual void forward(In, In, Out, Out) {}
    virtual void backward_data(In, In, Out, bool, Out) {}
    virtual void backward_weights(In, In, Out, bool, bool, Out) {}
    virtual void prepare_pooling() {}
    virtual void pool(In, Out) {}
    virtual void pool_backward(In, In, In, Out, bool) {}
    // The last, for unpooling, is never called: that node asks for CNTK's reference engine.

    theirs::shared_ptr<ConvolveGeometry> geometry;
    char unused[24] = {};
};

inline ptrdiff_t groups_of(const ConvolveGeometry &geometry)
{
    return IS_2_5_1 ? 1 : static_cast<ptrdiff_t>(geometry.groups);
}
