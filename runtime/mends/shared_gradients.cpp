// These nodes overwrite their input's gradient, and so lose the share of every other node that uses it.
#include "nodes.h"

#pragma GCC visibility push(default)
class half;
namespace Microsoft::MSR::CNTK {
template <class T> struct CropNode : Node<T> {
    void BackpropTo(size_t input, const FrameRange &);
};
template <class Result, class T> struct CastNode : Node<T> {
    void BackpropTo(size_t input, const FrameRange &);
};
} // namespace Microsoft::MSR::CNTK
#pragma GCC visibility pop

template <auto backward, class Kind, class T> static void adding(Kind *node, const Node<T> &operand, bool overwrites, size_t input, const FrameRange &steps)
{
    if (!overwrites || operand.overwriter() == node)
        return (node->*cntks<backward>())(input, steps);
    Matrix<T> &gradient = operand.gradient();
    Like<T> others(gradient);
    others.AssignValuesOf(gradient);
    gradient.SetValue(0);
    (node->*cntks<backward>())(input, steps);
    Matrix<T>::ScaleAndAdd(1, others, gradient);
}

template <class T> void ConvolutionNode<T>::BackpropTo(size_t input, const FrameRange &steps)
{
    adding<&ConvolutionNode::BackpropTo>(this, this->input(1), this->is_transposed() && input == 1, input, steps);
}

template <class T> void CropNode<T>::BackpropTo(size_t input, const FrameRange &steps)
{
    adding<&CropNode::BackpropTo>(this, this->input(0), input == 0, input, steps);
}

template <class Result, class T> void CastNode<Result, T>::BackpropTo(size_t input, const FrameRange &steps)
{
    adding<&CastNode::BackpropTo>(this, this->input(0), true, input, steps);
}

namespace Microsoft::MSR::CNTK {
#define EMIT(T)                                                              \
    template void ConvolutionNode<T>::BackpropTo(size_t, const FrameRange &); \
    template struct CropNode<T>;                                             \
    template struct CastNode<half, T>;                                       \
    template struct CastNode<float, T>;                                      \
    template struct CastNode<double, T>;
FOR_BOTH_TYPES(EMIT)
} // namespace Microsoft::MSR::CNTK
