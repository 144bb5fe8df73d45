// The shape of a dilated convolution. CNTK spreads the dilation over the channels, takes a kernel
// that reaches past the input, and for a transposed convolution leaves the dilation out.
#include "abi/nodes.h"
#include "takeovers/geometry.h"

namespace {

thread_local const TensorShape *of_a_transposed_node = nullptr; // it passes no dilation

// Gives one number for each of the kernel's axes.
TensorShape dilation_of(const TensorShape &kernel, const TensorShape &passed, bool spans_channels)
{
    const TensorShape &given = of_a_transposed_node ? *of_a_transposed_node : passed;
    TensorShape dilation = kernel;
    for (size_t axis = 0; axis < rank_of(kernel); axis++) {
        bool is_given = rank_of(given) == 1 || axis < rank_of(given);
        bool is_channels = spans_channels && axis == rank_of(kernel) - 1;
        dilation.sizes.of[axis] = is_given && !is_channels ? size_along(given, axis) : 1;
    }
    return dilation;
}

TensorShape spans_of(const TensorShape &kernel, const TensorShape &dilation)
{
    TensorShape spans = kernel;
    for (size_t axis = 0; axis < rank_of(kernel); axis++)
        spans.sizes.of[axis] = (kernel.sizes.of[axis] - 1) * dilation.sizes.of[axis] + 1;
    return spans;
}

// CNTK has checked the ranks, and that the kernel itself fits.
void require_room(const TensorShape &in, const TensorShape &spans,
                  const theirs::vector<bool> &is_padded, const TensorShape &lower,
                  const TensorShape &upper)
{
    for (size_t axis = 0; axis < rank_of(in); axis++) {
        size_t room = in.sizes.of[axis] + size_along(lower, axis) + size_along(upper, axis);
        if (!flag_along(is_padded, axis) && spans.sizes.of[axis] > room) {
            refuse({}, "with its dilation, the kernel spans %zu numbers of an axis of %zu",
                   spans.sizes.of[axis], room);
        }
    }
}

} // namespace

namespace Microsoft::MSR::CNTK {

TensorShape ConvolveGeometry::ComputeOutputShape(Shape in, Shape kernel, Shape maps, Shape stride,
                                                 Flags is_shared, Flags is_padded, Shape lower,
                                                 Shape upper, Shape dilation,
#if RELEASE > 251
                                                 size_t groups,
#endif
                                                 bool rounds_up, bool is_free, bool is_final)
{
#if RELEASE == 251
    constexpr ptrdiff_t groups = 1;
#endif
    auto with = [&](Shape used) {
        return cntks<&ComputeOutputShape>(in, kernel, maps, stride, is_shared, is_padded, lower,
                                          upper, used,
#if RELEASE > 251
                                          groups,
#endif
                                          rounds_up, is_free, is_final);
    };
    TensorShape used = dilation_of(kernel, dilation, spans_the_channels(in, kernel, groups));
    if (is_final || !is_free) {
        with(TensorShape{{{1}, 1}, {{1}, 1}, 0, 1}); // for CNTK's own errors
        require_room(in, spans_of(kernel, used), is_padded, lower, upper);
    }
    return with(used);
}

TensorShape ConvolveGeometry::ComputeInputShape(Shape out, Shape kernel, Shape maps, Shape stride,
                                                Flags is_shared, Flags is_padded, Shape lower,
                                                Shape upper, Shape dilation,
#if RELEASE > 251
                                                size_t groups,
#endif
                                                bool rounds_up, bool is_free, bool is_final)
{
    size_t last = rank_of(out) - 1;
    bool spans_channels = rank_of(out) > 1 && size_along(out, last) == size_along(maps, last);
    TensorShape spans = spans_of(kernel, dilation_of(kernel, dilation, spans_channels));
    return cntks<&ComputeInputShape>(out, spans, maps, stride, is_shared, is_padded, lower, upper,
                                     dilation,
#if RELEASE > 251
                                     groups,
#endif
                                     rounds_up, is_free, is_final);
}

template <class T> void ConvolutionNode<T>::Validate(bool is_final)
{
    Meanwhile told(of_a_transposed_node, this->is_transposed() ? &this->dilation() : nullptr);
    cntks<&ConvolutionNode::Validate>(this, is_final);
}

template struct ConvolutionNode<float>;
template struct ConvolutionNode<double>;

} // namespace Microsoft::MSR::CNTK
