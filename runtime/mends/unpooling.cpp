// The gradient of an unpooled value is that of the place which it went to. CNTK pools the gradient.
#include "../engine/convolution.h"
#include "nodes.h"

#pragma GCC visibility push(default)
namespace Microsoft::MSR::CNTK {
template <class T> struct MaxUnpoolingNode : Node<T> {
    void BackpropTo(size_t input, const FrameRange &);
};
} // namespace Microsoft::MSR::CNTK
#pragma GCC visibility pop

template <class T> static thread_local const Node<T> *unpooling;

template <class T> void MaxUnpoolingNode<T>::BackpropTo(size_t input, const FrameRange &steps)
{
    Meanwhile<const Node<T> *> told(unpooling<T>, this);
    (this->*cntks<&MaxUnpoolingNode::BackpropTo>())(input, steps);
}

template <class T> void ConvolutionEngine<T>::ForwardPooling(const Matrix<T> &dy, Matrix<T> &dx)
{
    if (!unpooling<T>)
        return (this->*cntks<&ConvolutionEngine::ForwardPooling>())(dy, dx);
    // Each value is replaced by its number and unpooled, which shows where it went.
    size_t values = dx.GetNumRows(), places = dy.GetNumRows();
    size_t first_column = (dy.Data() - unpooling<T>->gradient().Data()) / places;
    std::vector<T> numbers(dx.count()), shares(dx.count());
    for (size_t i = 0; i < numbers.size(); i++)
        numbers[i] = i % values + 1;
    Like<T> spread(dy);
    spread.SetValue(0);
    MaxUnpooling(Like<T>(dx, numbers), unpooling<T>->input(1).value().ColumnSlice(first_column, dy.GetNumCols()), spread);
    OnHost<T> owners(spread), gradients(dy);
    for (size_t i = 0, count = dy.count(); i < count; i++)
        if (owners[i])
            shares[i / places * values + size_t(owners[i]) - 1] = gradients[i];
    Matrix<T>::ScaleAndAdd(1, Like<T>(dx, shares), dx);
}

#define EMIT(T)                                               \
    template struct Microsoft::MSR::CNTK::MaxUnpoolingNode<T>; \
    template void ConvolutionEngine<T>::ForwardPooling(const Matrix<T> &, Matrix<T> &);
FOR_BOTH_TYPES(EMIT)
