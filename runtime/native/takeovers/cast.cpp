// The gradient of a cast overwrites its operand's. And in a recurrence, CNTK may make the node
// before its operand's, and then takes that to have the result's type already.
#include "abi/nodes.h"
#include "takeovers/support.h"

namespace {

// Calls work with the node as it should have been made. All its kinds have the same fields.
template <class Result, class T, class Work>
void as_for_its_operand(CastNode<Result, T> *node, Work work)
{
    const void *operand = &node->input(0).value();
    if (layout::class_name_has(operand, layout::MATRIX_OF_FLOATS))
        work(reinterpret_cast<CastNode<Result, float> *>(node));
    else if (layout::class_name_has(operand, layout::MATRIX_OF_DOUBLES))
        work(reinterpret_cast<CastNode<Result, double> *>(node));
    else
        work(reinterpret_cast<CastNode<Result, half> *>(node));
}

template <class Result, class T> void forward(CastNode<Result, T> *node, const FrameRange &steps)
{
    cntks<&CastNode<Result, T>::ForwardProp>(node, steps);
}

template <class Result, class T>
void backward(CastNode<Result, T> *node, size_t input, const FrameRange &steps)
{
    auto overwrite = [&] { cntks<&CastNode<Result, T>::BackpropTo>(node, input, steps); };
    if constexpr (std::is_same_v<T, half>)
        overwrite();
    else
        keeping_the_others(node->input(0).GradientFor(steps), overwrite);
}

} // namespace

namespace Microsoft::MSR::CNTK {

template <class Result, class T> void CastNode<Result, T>::ForwardProp(const FrameRange &steps)
{
    as_for_its_operand(this, [&](auto *node) { forward(node, steps); });
}

template <class Result, class T>
void CastNode<Result, T>::BackpropTo(size_t input, const FrameRange &steps)
{
    as_for_its_operand(this, [&](auto *node) { backward(node, input, steps); });
}

template struct CastNode<half, half>;
template struct CastNode<half, float>;
template struct CastNode<half, double>;
template struct CastNode<float, half>;
template struct CastNode<float, float>;
template struct CastNode<float, double>;
template struct CastNode<double, half>;
template struct CastNode<double, float>;
template struct CastNode<double, double>;

} // namespace Microsoft::MSR::CNTK
