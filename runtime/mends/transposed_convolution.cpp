// A transposed convolution leaves dilation out of its shape. It also overwrites its input's gradient,
// and so loses the share of every other node that uses that input.
#include "../engine/convolution.h"
#include "nodes.h"

#pragma GCC visibility push(default)
namespace Microsoft::MSR::CNTK {
template <class T> struct ConvolutionNode : Node<T> {
    void Validate(bool is_final);
    void BackpropTo(size_t input, const FrameRange &);
};
} // namespace Microsoft::MSR::CNTK
#pragma GCC visibility pop

static thread_local const TensorShape *nodes_dilation; // it passes none
static thread_local bool must_add;

TensorShape ConvolveGeometry::ComputeInputShape(SHAPE_PARAMETERS)
{
    const TensorShape &used = nodes_dilation ? *nodes_dilation : dilation;
    TensorShape spans = kernel;
    for (size_t i = 0; i < kernel.rank() && (used.rank() == 1 || i < used.rank()); i++)
        spans.sizes.of[i] = (kernel.along(i) - 1) * used.along(i) + 1;
    return cntks<&ComputeInputShape>()(shape, spans, maps, stride, is_shared, is_padded, lower, upper, dilation, GROUPS rounds_up, is_free, is_final);
}

TensorShape ConvolveGeometry::ComputeOutputShape(SHAPE_PARAMETERS)
{
    return cntks<&ComputeOutputShape>()(shape, kernel, maps, stride, is_shared, is_padded, lower, upper,
                                        nodes_dilation ? *nodes_dilation : dilation, GROUPS rounds_up, is_free, is_final);
}

template <class T> void ConvolutionNode<T>::Validate(bool is_final)
{
    Meanwhile told(nodes_dilation, this->is_transposed() ? &this->dilation() : nullptr);
    (this->*cntks<&ConvolutionNode::Validate>())(is_final);
}

template <class T> void ConvolutionNode<T>::BackpropTo(size_t input, const FrameRange &steps)
{
    Meanwhile told(must_add, this->is_transposed() && input == 1 && this->input(1).overwriter() != this);
    (this->*cntks<&ConvolutionNode::BackpropTo>())(input, steps);
}

template <class T> void ConvolutionEngine<T>::Forward(const Matrix<T> &x, const Matrix<T> &w, Matrix<T> &y, Matrix<T> &workspace)
{
    if (!must_add)
        return (this->*cntks<&ConvolutionEngine::Forward>())(x, w, y, workspace);
    Like<T> share(y);
    (this->*cntks<&ConvolutionEngine::Forward>())(x, w, share, workspace);
    Matrix<T>::ScaleAndAdd(1, share, y);
}

#define EMIT(T)                                              \
    template struct Microsoft::MSR::CNTK::ConvolutionNode<T>; \
    template void ConvolutionEngine<T>::Forward(const Matrix<T> &, const Matrix<T> &, Matrix<T> &, Matrix<T> &);
FOR_BOTH_TYPES(EMIT)
