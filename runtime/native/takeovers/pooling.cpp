// Chooses what computes a pooling or an unpooling, and mends the latter's gradient.
#include "kernels/pooling.h"
#include "abi/nodes.h"
#include "takeovers/geometry.h"
#include <limits>

namespace {

template <class T> class Pooling : public OwnEngine<T> {
    using In = const Matrix<T> &;
    using Out = Matrix<T> &;

    kernels::Pooler<T> pooler;

public:
    explicit Pooling(kernels::Pooler<T> pooler) : pooler(std::move(pooler)) {}

    void pool(In x, Out y) override { pooler.forward(batch_of(x, y), x.Data(), y.Data()); }

    void pool_backward(In y, In dy, In x, Out dx, bool adds) override
    {
        pooler.backward(batch_of(y, dy, x, dx), y.Data(), dy.Data(), x.Data(), dx.Data(), adds);
    }
};

void require_something_to_pool(const kernels::Windows &windows, std::wstring_view node)
{
    for (const kernels::Slide &axis : windows.axes) {
        if (ptrdiff_t start = axis.place(axis.out - 1, 0); start >= axis.in) {
            refuse(node,
                   "the last window starts at %td, outside an axis of %td, and so has no value. "
                   "Do without ceil_out_dim",
                   start, axis.in);
        }
    }
}

// Gives the windows the number of axes that our loops take, if they have no more.
bool fit_our_loops(kernels::Windows &windows)
{
    constexpr size_t AXES = kernels::Pooler<float>::AXES;
    if (windows.axes.size() > AXES && IS_2_6 && reaches_the_padding(windows))
        refuse({}, "CNTK 2.6 pads a pooling along more than %zu axes wrongly; use 2.7", AXES);
    if (windows.axes.size() > AXES)
        return false;
    windows.axes.resize(AXES);
    return true;
}

// Returns false to leave the work to CNTK's engine.
template <class T>
bool unpool_on_host(const ConvolveGeometry &geometry, const Matrix<T> &values,
                    const Matrix<T> &images, Matrix<T> &out)
{
    std::optional<kernels::Windows> windows = IS_2_6 ? pooling_windows(geometry) : std::nullopt;
    if (!windows || !reaches_the_padding(*windows) || !fit_our_loops(*windows))
        return false;
    std::vector<T> results(count_of(out));
    kernels::Pooler<T> pooler{*windows, true, false};
    pooler.unpool(out.GetNumCols(), OnHost<T>(values).data(), OnHost<T>(images).data(),
                  results.data());
    out.AssignValuesOf(Like<T>(out, results));
    return true;
}

// For each place of the images, gives the number of the window whose value the unpooling leaves
// there, counted from 1 within a sample, or 0 for none. It unpools those very numbers. A float
// cannot hold them all, so they go one digit at a time.
template <class T>
std::vector<size_t> windows_at_each_place(ConvolutionEngine<T> &engine, const Matrix<T> &pooled,
                                          const Matrix<T> &images)
{
    constexpr int BITS = std::numeric_limits<float>::digits;
    size_t windows = pooled.GetNumRows();
    std::vector<size_t> found(count_of(images));
    std::vector<T> digits(count_of(pooled));
    Like<T> unpooled(images);
    for (int shift = 0; (windows >> shift) > 0; shift += BITS) {
        for (size_t i = 0; i < digits.size(); i++)
            digits[i] = static_cast<T>(((i % windows + 1) >> shift) % (size_t{1} << BITS));
        engine.MaxUnpooling(Like<T>(pooled, digits), images, unpooled);
        OnHost<T> left(unpooled);
        for (size_t i = 0; i < found.size(); i++)
            found[i] += static_cast<size_t>(left[i]) << shift;
    }
    return found;
}

} // namespace

template <class T>
std::unique_ptr<OwnEngine<T>> our_pooling(const ConvolveGeometry &geometry, int device,
                                          PoolKind kind, bool counts_padding,
                                          std::wstring_view node)
{
    std::optional<kernels::Windows> windows = pooling_windows(geometry);
    if (!windows)
        return nullptr;
    require_something_to_pool(*windows, node);
    if (device != CPU || !(is_tuned() || cntk_would_pad_wrongly(*windows)) ||
        !fit_our_loops(*windows))
        return nullptr;
    return std::make_unique<Pooling<T>>(
        kernels::Pooler<T>{*windows, kind == PoolKind::MAX, counts_padding});
}

template std::unique_ptr<OwnEngine<float>> our_pooling(const ConvolveGeometry &, int, PoolKind,
                                                       bool, std::wstring_view);
template std::unique_ptr<OwnEngine<double>> our_pooling(const ConvolveGeometry &, int, PoolKind,
                                                        bool, std::wstring_view);

namespace Microsoft::MSR::CNTK {

template <class T> void ConvolutionEngine<T>::ForwardPooling(In x, Out y)
{
    cntks<&ConvolutionEngine::ForwardPooling>(this, *Samples<T>(x, geometry->in),
                                              *Samples<T>(y, geometry->out));
}

template <class T> void ConvolutionEngine<T>::BackwardPooling(In y, In dy, In x, Out dx, bool adds)
{
    // An average does not read y and x, whose matrices may have gone to other nodes by now.
    Samples<T> inputs(count_of(x) == count_of(dx) ? x : dx, geometry->in);
    Samples<T> outputs(count_of(y) == count_of(dy) ? y : dy, geometry->out);
    Samples<T> of_inputs(dx, geometry->in);
    Samples<T> of_outputs(dy, geometry->out);
    cntks<&ConvolutionEngine::BackwardPooling>(this, *outputs, *of_outputs, *inputs, *of_inputs,
                                               adds);
}

template <class T> void ConvolutionEngine<T>::MaxUnpooling(In y, In pooled, Out x)
{
    Samples<T> values(y, geometry->out);
    Samples<T> images(pooled, geometry->in);
    Samples<T> results(x, geometry->in);
    if ((*images).GetNumCols() != (*values).GetNumCols())
        refuse({}, "unpooling needs one image for each sample of its operand");
    if (!unpool_on_host(*geometry, *values, *images, *results))
        cntks<&ConvolutionEngine::MaxUnpooling>(this, *values, *images, *results);
}

// The gradient of an unpooled value is that of the place where it stays. CNTK pools the gradient.
template <class T> void MaxUnpoolingNode<T>::BackpropTo(size_t input, const FrameRange &steps)
{
    if (input != 0)
        return;
    ConvolutionEngine<T> &engine = this->engine();
    Matrix<T> all_images = this->input(1).ValueFor(steps);
    Matrix<T> all_gradients = this->input(0).GradientFor(steps);
    Matrix<T> from_above = this->GradientFor(steps);
    Samples<T> images(all_images, engine.geometry->in);
    Samples<T> gradients(all_gradients, engine.geometry->out);

    std::vector<size_t> found = windows_at_each_place(engine, *gradients, *images);
    size_t places = (*images).GetNumRows();
    size_t windows = (*gradients).GetNumRows();
    OnHost<T> dy(from_above);
    std::vector<T> shares(count_of(*gradients));
    for (size_t i = 0; i < found.size(); i++) {
        if (found[i] > 0 && found[i] <= windows)
            shares[i / places * windows + found[i] - 1] = dy[i];
    }
    Matrix<T>::ScaleAndAdd(1, Like<T>(*gradients, shares), *gradients);
}

template struct ConvolutionEngine<float>;
template struct ConvolutionEngine<double>;
template struct MaxUnpoolingNode<float>;
template struct MaxUnpoolingNode<double>;

} // namespace Microsoft::MSR::CNTK
