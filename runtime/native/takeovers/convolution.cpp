// Chooses what computes a convolution on a CPU: oneDNN, our matrix products, or CNTK's engine.
#include "kernels/convolution.h"
#include "abi/nodes.h"
#include "takeovers/geometry.h"

namespace {

using kernels::Convolver;
using kernels::Windows;

// All of a network's convolutions share one workspace, which goes when the network does.
template <class T> class InWorkspace final : public kernels::Scratch {
    Matrix<T> &workspace;

public:
    explicit InWorkspace(Matrix<T> &workspace) : workspace(workspace) {}

    void *holding(size_t bytes) override
    {
        size_t room = bytes + ALIGNMENT;
        if (count_of(workspace) * sizeof(T) < room)
            workspace.Resize(room / sizeof(T) + 1, 1);
        void *start = workspace.Data();
        return std::align(ALIGNMENT, bytes, start, room);
    }
};

template <class T> class Convolution : public OwnEngine<T> {
    using In = const Matrix<T> &;
    using Out = Matrix<T> &;

    std::unique_ptr<Convolver<T>> convolver;
    size_t weights;

    T *weights_in(In matrix) const
    {
        if (count_of(matrix) != weights || !is_dense_on_cpu(matrix))
            refuse({}, "a convolution needs %zu dense weights, not %zu", weights, count_of(matrix));
        return matrix.Data();
    }

public:
    Convolution(std::unique_ptr<Convolver<T>> convolver, const Windows &windows)
        : convolver(std::move(convolver)), weights(windows.product(&kernels::Slide::kernel) *
                                                   windows.channels / windows.groups * windows.maps)
    {
    }

    void forward(In x, In w, Out y, Out workspace) override
    {
        InWorkspace<T> scratch(workspace);
        convolver->forward(batch_of(x, y), x.Data(), weights_in(w), y.Data(), scratch);
    }

    void backward_data(In dy, In w, Out dx, bool adds, Out workspace) override
    {
        InWorkspace<T> scratch(workspace);
        convolver->backward_data(batch_of(dy, dx), dy.Data(), weights_in(w), dx.Data(), adds,
                                 scratch);
    }

    void backward_weights(In dy, In x, Out dw, bool adds, bool, Out workspace) override
    {
        InWorkspace<T> scratch(workspace);
        convolver->backward_weights(batch_of(dy, x), dy.Data(), x.Data(), weights_in(dw), adds,
                                    scratch);
    }
};

// oneDNN is loaded at the first convolution.
Convolver<float> *onednn_convolver(const Windows &windows)
{
    static auto *make = reinterpret_cast<decltype(&kernels::cntk_env_onednn_convolver)>(
        optional_function(layout::ONEDNN, "cntk_env_onednn_convolver"));
    return make ? make(windows, kernels::unrolled_convolver<float>) : nullptr;
}

// CNTK's engine ignores dilation, and often forgets the groups.
bool is_dilated_or_grouped(const ConvolveGeometry &geometry)
{
    size_t axes = rank_of(geometry.in);
    if (spans_the_channels(geometry.in, geometry.kernel, groups_of(geometry)))
        axes--;
    for (size_t axis = 0; axis < axes; axis++) {
        if (size_along(geometry.dilation, axis) > 1 && size_along(geometry.kernel, axis) > 1)
            return true;
    }
    return groups_of(geometry) > 1;
}

// It also takes every input for an image, whose last axis is channels that the kernel spans.
bool cntk_would_be_wrong(const ConvolveGeometry &geometry, const Windows &windows)
{
    size_t rank = rank_of(geometry.in);
    bool is_image = rank >= 3 && windows.channels == size_along(geometry.in, rank - 1);
    return !is_image || is_dilated_or_grouped(geometry) || cntk_would_pad_wrongly(windows);
}

// Gives null to leave the work to CNTK's engine.
template <class T>
std::unique_ptr<OwnEngine<T>> our_convolution(const ConvolveGeometry &geometry,
                                              std::wstring_view node)
{
    std::optional<Windows> windows = convolution_windows(geometry);
    if (!windows && is_dilated_or_grouped(geometry)) {
        refuse(node, "dilation and groups need one set of kernels for all places, "
                     "and the channels on the first axis");
    }
    if (!windows)
        return nullptr;
    std::unique_ptr<Convolver<T>> convolver;
    if constexpr (std::is_same_v<T, float>) {
        if (may_round_differently())
            convolver.reset(onednn_convolver(*windows));
    }
    if (!convolver && cntk_would_be_wrong(geometry, *windows))
        convolver = kernels::unrolled_convolver<T>(*windows);
    return convolver ? std::make_unique<Convolution<T>>(std::move(convolver), *windows) : nullptr;
}

// With more padding after an axis than before it, CNTK passes cuDNN by, and so ignores dilation.
void check_for_a_gpu(const ConvolveGeometry &geometry, std::wstring_view node)
{
    std::optional<Windows> windows = convolution_windows(geometry);
    if (!windows)
        return;
    bool is_dilated = false;
    bool is_uneven = false;
    for (const kernels::Slide &axis : windows->axes) {
        ptrdiff_t after = axis.place(axis.out - 1, axis.kernel - 1) + 1 - axis.in;
        is_dilated |= axis.span() > axis.kernel;
        is_uneven |= after > axis.padding && axis.stride < axis.in;
    }
    if (is_dilated && is_uneven) {
        refuse(node, "on a GPU, a dilated convolution cannot pad more after its input than before; "
                     "use cntk.pad, and no padding in the convolution");
    }
}

} // namespace

namespace Microsoft::MSR::CNTK {

template <class T>
std::unique_ptr<ConvolutionEngine<T>>
ConvolutionEngine<T>::Create(theirs::shared_ptr<ConvolveGeometry> geometry, int device,
                             ImageLayoutKind layout, size_t most_samples, PoolKind kind,
                             ConvolutionEngineKind allowed, theirs::wstring node,
                             bool is_deterministic, bool counts_padding, bool is_free)
{
    std::unique_ptr<OwnEngine<T>> ours;
    bool may_choose = layout == CHW && allowed == ConvolutionEngineKind::ALL;
    if (may_choose && kind != PoolKind::NONE)
        ours = our_pooling<T>(*geometry, device, kind, counts_padding, node);
    else if (may_choose && device == CPU)
        ours = our_convolution<T>(*geometry, node);
    else if (may_choose)
        check_for_a_gpu(*geometry, node);
    if (!ours) {
        return cntks<&ConvolutionEngine::Create>(std::move(geometry), device, layout, most_samples,
                                                 kind, allowed, std::move(node), is_deterministic,
                                                 counts_padding, is_free);
    }
    ours->geometry = geometry;
    return std::unique_ptr<ConvolutionEngine>(
        reinterpret_cast<ConvolutionEngine *>(ours.release()));
}

template <class T> void ConvolutionEngine<T>::Forward(In x, In w, Out y, Out workspace)
{
    Samples<T> inputs(x, geometry->in);
    Samples<T> outputs(y, geometry->out);
    cntks<&ConvolutionEngine::Forward>(this, *inputs, w, *outputs, workspace);
}

template <class T>
void ConvolutionEngine<T>::BackwardData(In dy, In w, Out dx, bool adds, Out workspace)
{
    Samples<T> inputs(dx, geometry->in);
    Samples<T> outputs(dy, geometry->out);
    cntks<&ConvolutionEngine::BackwardData>(this, *outputs, w, *inputs, adds, workspace);
}

template <class T>
void ConvolutionEngine<T>::BackwardKernel(In dy, In x, Out dw, bool adds, bool may_reuse,
                                          Out workspace)
{
    Samples<T> inputs(x, geometry->in);
    Samples<T> outputs(dy, geometry->out);
    cntks<&ConvolutionEngine::BackwardKernel>(this, *outputs, *inputs, dw, adds, may_reuse,
                                              workspace);
}

// The gradient of a transposed convolution is a forward pass, which cannot add.
template <class T> void ConvolutionNode<T>::BackpropTo(size_t input, const FrameRange &steps)
{
    auto backward = [&] { cntks<&ConvolutionNode::BackpropTo>(this, input, steps); };
    ComputationNode<T> &operand = this->input(1);
    if (this->is_transposed() && input == 1 && operand.overwriter() != this)
        keeping_the_others(operand.GradientFor(steps), backward);
    else
        backward();
}

template struct ConvolutionEngine<float>;
template struct ConvolutionEngine<double>;
template struct ConvolutionNode<float>;
template struct ConvolutionNode<double>;

} // namespace Microsoft::MSR::CNTK
