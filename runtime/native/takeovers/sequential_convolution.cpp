// A sequential convolution unpacks its sequences to the longest one's length, convolves that, and
// packs the result. With padding, the length decides where the windows stand: the steps that the
// strides leave over are shared between the two ends. So each sequence is unpacked to a place where
// the windows stand as they would for it alone.
#include "abi/nodes.h"
#include "takeovers/geometry.h"
#include <mutex>

#if RELEASE > 251 // it came with 2.6

namespace {

// The nodes that unpack for such a convolution, with its stride.
class Unpackers {
    std::mutex lock;
    std::vector<std::pair<theirs::weak_ptr<void>, ptrdiff_t>> strides;

public:
    void add(const theirs::shared_ptr<void> &node, ptrdiff_t stride)
    {
        std::lock_guard<std::mutex> held(lock);
        auto is_outdated = [&](const auto &pair) {
            return pair.first.expired() || pair.first.lock() == node;
        };
        strides.erase(std::remove_if(strides.begin(), strides.end(), is_outdated), strides.end());
        strides.emplace_back(node, stride);
    }

    // Gives 0 for any other node.
    ptrdiff_t stride_of(const void *node)
    {
        std::lock_guard<std::mutex> held(lock);
        auto is_it = [&](const auto &pair) { return pair.first.lock().get() == node; };
        auto found = std::find_if(strides.begin(), strides.end(), is_it);
        return found == strides.end() ? 0 : found->second;
    }
} unpackers;

// Finds a node of that kind under those that only pass their operand on.
template <class T>
theirs::shared_ptr<ComputationNode<T>> below(theirs::shared_ptr<ComputationNode<T>> node,
                                             const char *kind)
{
    auto only_passes_on = [&] {
        return node->is_a("ReshapeNode") || node->is_a("TransposeDimensionsNode") ||
               node->is_a("StopGradientNode");
    };
    while (only_passes_on())
        node = node->inputs().front();
    return node->is_a(kind) ? node : nullptr;
}

// With a whole number of strides, as many steps are left over as can be. So no sequence has to move
// to before the start.
size_t unpacked_length(size_t longest, ptrdiff_t stride)
{
    return (longest + stride - 1) / stride * stride;
}

ptrdiff_t first_centre(ptrdiff_t length, ptrdiff_t stride) { return (length - 1) % stride / 2; }

// Calls `visit` with each step's column in the operand, and its column among the unpacked steps.
template <class Visit> void for_each_step(const MBLayout &sequences, ptrdiff_t stride, Visit visit)
{
    size_t length = unpacked_length(sequences.steps, stride);
    size_t start = 0;
    for (const MBLayout::Sequence &each : sequences.without_gaps()) {
        ptrdiff_t own = each.end - each.begin;
        ptrdiff_t shift =
            first_centre(static_cast<ptrdiff_t>(length), stride) - first_centre(own, stride);
        for (ptrdiff_t step = 0; step < own; step++)
            visit(sequences.column_of(each.lane, each.begin + step), start + shift + step);
        start += length;
    }
}

// CNTK would take such a length for a huge one.
template <class T> void require_room(const ComputationNode<T> &packer)
{
    const Matrix<T> &lengths = packer.input(1).value();
    const TensorShape &shape = packer.input(0).shape();
    OnHost<T> given(lengths);
    for (size_t i = 0; i < count_of(lengths); i++) {
        if (given[i] < 1 || given[i] > static_cast<T>(size_along(shape, rank_of(shape) - 1)))
            refuse(packer.name(),
                   "a sequence is shorter than the kernel of a convolution with no padding");
    }
}

template <class T> bool packs_a_convolution(const ComputationNode<T> &node)
{
    return node.inputs().size() == 2 && below(node.inputs()[1], "ConvolutionSequenceShapeNode");
}

} // namespace

namespace Microsoft::MSR::CNTK {

template <class T> void ToSequenceNode<T>::Validate(bool is_final)
{
    cntks<&ToSequenceNode::Validate>(this, is_final);
    if (!packs_a_convolution(*this)) // its final validation comes only after the unpacking has run
        return;
    auto convolution = below(this->inputs()[0], "ConvolutionNode");
    auto unpacker = convolution ? below(convolution->inputs()[1], "UnpackSequenceNode") : nullptr;
    if (!unpacker)
        return;
    size_t rank = rank_of(convolution->input(1).shape());
    if (rank < 2 || rank_of(convolution->stride()) != rank ||
        convolution->is_padded().size() != rank)
        return; // they are not known yet
    size_t time = rank - 2;
    ptrdiff_t stride = size_along(convolution->stride(), time);
    if (stride > 2 && convolution->is_padded()[time]) // a shorter one leaves nothing to share
        unpackers.add(unpacker, stride);
}

template <class T> void ToSequenceNodeBase<T>::ForwardPropNonLooping()
{
    if (packs_a_convolution(*this))
        require_room(*this);
    cntks<&ToSequenceNodeBase::ForwardPropNonLooping>(this);
}

template <class T> void UnpackSequenceNode<T>::Validate(bool is_final)
{
    ptrdiff_t stride = unpackers.stride_of(this);
    if (stride == 0)
        return cntks<&UnpackSequenceNode::Validate>(this, is_final);
    size_t &steps = this->input(0).sequences()->steps;
    Meanwhile lengthened(steps, unpacked_length(steps, stride));
    cntks<&UnpackSequenceNode::Validate>(this, is_final);
}

template <class T> void UnpackSequenceNode<T>::ForwardPropNonLooping()
{
    ptrdiff_t stride = unpackers.stride_of(this);
    const MBLayout &sequences = *this->input(0).sequences();
    if (stride == 0 || sequences.has_a_cut_sequence()) // which CNTK refuses
        return cntks<&UnpackSequenceNode::ForwardPropNonLooping>(this);
    size_t count = sequences.without_gaps().size();
    std::vector<T> sources(count * unpacked_length(sequences.steps, stride), NO_COLUMN);
    for_each_step(sequences, stride,
                  [&](size_t packed, size_t unpacked) { sources[unpacked] = T(packed); });
    Matrix<T> &value = this->value();
    value.Resize(count_of(this->input(0).shape().sizes), sources.size());
    value.SetValue(0);
    add_columns(this->input(0).value(), sources, value);
    value.Reshape(count_of(value) / count, count);
    this->sequences()->InitAsFrameMode(count);
}

template <class T> void UnpackSequenceNode<T>::BackpropToNonLooping(size_t input)
{
    ptrdiff_t stride = unpackers.stride_of(this);
    if (stride == 0)
        return cntks<&UnpackSequenceNode::BackpropToNonLooping>(this, input);
    Matrix<T> &gradient = *this->input(0).gradient();
    std::vector<T> sources(gradient.GetNumCols(), NO_COLUMN);
    for_each_step(*this->input(0).sequences(), stride,
                  [&](size_t packed, size_t unpacked) { sources[packed] = T(unpacked); });
    Samples<T> by_step(*this->gradient(), this->input(0).shape());
    add_columns(*by_step, sources, gradient);
}

template struct ToSequenceNode<float>;
template struct ToSequenceNode<double>;
template struct ToSequenceNodeBase<float>;
template struct ToSequenceNodeBase<double>;
template struct UnpackSequenceNode<float>;
template struct UnpackSequenceNode<double>;

} // namespace Microsoft::MSR::CNTK

#endif
