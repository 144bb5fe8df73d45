// Chooses what computes a convolution or a pooling on a CPU: oneDNN, our own loops, or CNTK's engine.
#include "convolution.h"
#include "loops.h"
#include "windows.h"
#include <algorithm>
#include <optional>

namespace {

// It has the fields and the virtual methods of CNTK's ConvolutionEngine, in their order.
template <class T> struct Engine {
    using In = const Matrix<T> &;
    using Out = Matrix<T> &;
    std::shared_ptr<ConvolveGeometry> geometry;
    char unused[24];
    std::unique_ptr<Convolver<T>> convolver;
    Pooler<T> pooler;

    virtual ~Engine() = default;
    virtual bool can_overwrite_gradients() const { return true; }
    virtual void check() {}
    virtual void prepare_convolution() {}
    virtual void forward(In x, In w, Out y, Out)
    {
        if (require_dense(x))
            convolver->forward(x.GetNumCols(), x.Data(), w.Data(), y.Data());
    }
    virtual void backward_data(In dy, In w, Out dx, bool adds, Out)
    {
        if (require_dense(dy))
            convolver->backward_data(dy.GetNumCols(), dy.Data(), w.Data(), dx.Data(), adds);
    }
    virtual void backward_weights(In dy, In x, Out dw, bool adds, bool, Out)
    {
        if (require_dense(x) && require_dense(dy))
            convolver->backward_weights(x.GetNumCols(), dy.Data(), x.Data(), dw.Data(), adds);
    }
    virtual void prepare_pooling() {}
    virtual void pool(In x, Out y)
    {
        if (require_dense(x))
            pooler.forward(x.GetNumCols(), x.Data(), y.Data());
    }
    virtual void pool_backward(In y, In dy, In x, Out dx, bool adds)
    {
        pooler.backward(dy.GetNumCols(), y.Data(), dy.Data(), x.Data(), dx.Data(), adds);
    }
    // The last, for unpooling, is never called: that node asks for CNTK's reference engine.

    static bool require_dense(In x) // returns whether there is anything to do
    {
        if (!x.is_dense_on_cpu())
            refuse({}, "convolution and pooling take no sparse input");
        return x.count();
    }
};

bool along(const std::vector<bool> &flags, size_t axis) { return flags[flags.size() == 1 ? 0 : axis]; }

// Gives nothing for kernels that differ from place to place, or whose maps lie along several axes.
std::optional<Windows> windows_of(const ConvolveGeometry &g, bool is_pooling)
{
    Windows windows;
    windows.groups = RELEASE > 251 ? g.groups : 1;
    for (size_t i = 0, rank = g.in.rank(); i < rank; i++) {
        bool is_last = i == rank - 1;
        windows.maps = is_last || g.maps.rank() > 1 ? g.maps.along(i) : 1;
        if (!along(g.is_shared, i) || (windows.maps > 1 && !is_last))
            return {};
        Slide axis{g.in.along(i), g.out.along(i) / windows.maps, g.kernel.along(i), g.stride.along(i), g.dilation.along(i)};
        long centre = (axis.in - (axis.out - 1) * axis.stride - 1) / 2;
        axis.padding = along(g.is_padded, i) ? (axis.span() - 1) / 2 - centre : g.lower_padding.along(i);
        bool is_spanned = axis.out == 1 && axis.span() == axis.in && axis.kernel == axis.in && !axis.padding;
        if (is_last && !is_pooling && (is_spanned || (windows.groups > 1 && axis.out == 1)))
            windows.channels = axis.in;
        else if (is_last && windows.groups > 1)
            return {};
        else if (axis.in > 1 || axis.out > 1 || axis.kernel > 1)
            windows.axes.push_back(axis);
    }
    // Last axes along which a pooling does nothing are its channels.
    auto is_idle = [](const Slide &axis) { return axis.kernel == 1 && axis.out == axis.in && axis.stride == 1; };
    for (; is_pooling && !windows.axes.empty() && is_idle(windows.axes.back()); windows.axes.pop_back())
        windows.channels *= windows.axes.back().in;
    if (windows.axes.empty())
        windows.axes.emplace_back();
    return windows;
}

void require_something_to_pool(const Windows &windows, const std::wstring &node)
{
    for (const Slide &axis : windows.axes)
        if (axis.place(axis.out - 1, 0) >= axis.in)
            refuse(node, "the last window starts at %ld, outside an axis of %ld, and so has no value. Do without ceil_out_dim",
                   axis.place(axis.out - 1, 0), axis.in);
}

// oneDNN is loaded at the first convolution. It gives null for what it cannot do.
std::unique_ptr<Convolver<float>> onednn_convolver(const Windows &windows)
{
    static void *library = dlopen("libcntk-onednn.so", RTLD_NOW);
    static auto make = (Convolver<float> * (*)(const Windows &, MakeConvolver *))(library ? dlsym(library, "cntk_env_convolver") : nullptr);
    return std::unique_ptr<Convolver<float>>(make ? make(windows, unrolled_convolver<float>) : nullptr);
}

// CNTK's engine ignores dilation, often forgets the groups, and can crash on a bare vector.
bool cntk_would_be_wrong(const ConvolveGeometry &g)
{
    bool is_dilated = false;
    for (size_t i = 0; i < g.in.rank(); i++)
        is_dilated |= g.dilation.along(i) > 1 && g.kernel.along(i) > 1;
    return is_dilated || (RELEASE > 251 && g.groups > 1) || g.in.rank() == 1;
}

// Before 2.7, MKL is also given padding that it cannot take: a convolution then fails, and a pooling's
// gradient is wrong.
bool mkl_would_be_wrong(const Windows &windows)
{
    return RELEASE < 270 && std::any_of(windows.axes.begin(), windows.axes.end(), [](const Slide &axis) { return axis.padding; });
}

// Gives null to leave the work to CNTK's engine.
template <class T>
std::unique_ptr<Engine<T>> our_engine(const ConvolveGeometry &g, int device, PoolKind kind, bool counts_padding, const std::wstring &node)
{
    auto engine = std::make_unique<Engine<T>>();
    auto windows = windows_of(g, kind != PoolKind::NONE);
    if (kind != PoolKind::NONE) {
        if (windows)
            require_something_to_pool(*windows, node);
        if (device != CPU || !windows || windows->axes.size() > 3 || !(is_tuned() || mkl_would_be_wrong(*windows)))
            return nullptr;
        windows->axes.resize(3);
        engine->pooler = {*windows, kind == PoolKind::MAX, counts_padding};
        return engine;
    }
    if (device != CPU)
        return nullptr;
    if (!windows && cntk_would_be_wrong(g) && g.in.rank() > 1)
        refuse(node, "dilation and groups need one set of kernels for all places, and the channels on the first axis");
    if constexpr (sizeof(T) == sizeof(float))
        if (windows && tuning_enabled() && !is_set("MKL_CBWR"))
            engine->convolver = onednn_convolver(*windows);
    if (windows && !engine->convolver && (cntk_would_be_wrong(g) || mkl_would_be_wrong(*windows)))
        engine->convolver = unrolled_convolver<T>(*windows);
    return engine->convolver ? std::move(engine) : nullptr;
}

} // namespace

template <class T>
auto ConvolutionEngine<T>::Create(std::shared_ptr<ConvolveGeometry> geometry, int device, ImageLayoutKind layout,
                                  size_t most_samples, PoolKind kind, ConvolutionEngineKind allowed, std::wstring node,
                                  bool is_deterministic, bool counts_padding, bool is_free) -> std::unique_ptr<ConvolutionEngine>
{
    if (layout == CHW && allowed == ConvolutionEngineKind::ALL)
        if (auto engine = our_engine<T>(*geometry, device, kind, counts_padding, node)) {
            engine->geometry = geometry;
            return std::unique_ptr<ConvolutionEngine>((ConvolutionEngine *)engine.release());
        }
    return cntks<&ConvolutionEngine::Create>()(geometry, device, layout, most_samples, kind, allowed, node,
                                               is_deterministic, counts_padding, is_free);
}

#define EMIT(T)                                                                                                  \
    template auto ConvolutionEngine<T>::Create(std::shared_ptr<ConvolveGeometry>, int, ImageLayoutKind, size_t,  \
                                               PoolKind, ConvolutionEngineKind, std::wstring, bool, bool, bool)  \
        ->std::unique_ptr<ConvolutionEngine>;
FOR_BOTH_TYPES(EMIT)
