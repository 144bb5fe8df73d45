// The gradient of an unpooled value is that of the place which it went to. CNTK pools the gradient.
#include "../engine/convolution.h"
#include "nodes.h"
#include <algorithm>
#include <cmath>
#include <numeric>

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
    // Each place gets its rank among its sample's values, with the first of equals highest. Pooling those
    // names each window's place, also where windows overlap and share one.
    size_t values = dx.GetNumRows(), places = dy.GetNumRows();
    size_t first_column = (dy.Data() - unpooling<T>->gradient().Data()) / places;
    OnHost<T> images(unpooling<T>->input(1).value()), gradients(dy);
    std::vector<size_t> order(dy.count());
    std::vector<T> ranks(dy.count()), shares(dx.count());
    std::iota(order.rbegin(), order.rend(), 0);
    std::stable_sort(order.begin(), order.end(), [&](size_t a, size_t b) {
        auto key = [&](size_t at) { return std::pair(at / places, std::fmax(images[first_column * places + at], -INFINITY)); };
        return key(a) < key(b);
    });
    for (size_t i = 0; i < order.size(); i++)
        ranks[order[i]] = i % places;
    Like<T> pooled(dx);
    (this->*cntks<&ConvolutionEngine::ForwardPooling>())(Like<T>(dy, ranks), pooled);
    OnHost<T> highest(pooled);
    for (size_t i = 0; i < shares.size(); i++)
        shares[i] = gradients[order[i / values * places + size_t(highest[i])]];
    Matrix<T>::ScaleAndAdd(1, Like<T>(dx, shares), dx);
}

#define EMIT(T)                                               \
    template struct Microsoft::MSR::CNTK::MaxUnpoolingNode<T>; \
    template void ConvolutionEngine<T>::ForwardPooling(const Matrix<T> &, Matrix<T> &);
FOR_BOTH_TYPES(EMIT)
