// Convolutions of floats by oneDNN. It is a library of its own, which the runtime can do without.
#include "onednn/passes.h"
#include <map>
#include <tuple>

namespace onednn {
namespace {

using kernels::Scratch;
using kernels::Slide;
using kernels::Windows;

constexpr auto DIRECT = dnnl::algorithm::convolution_direct;
constexpr long FEW_UNROLLED_NUMBERS = 65536;
constexpr long MANY_WINDOWS = 256;

memory::desc plain(const memory::dims &sizes)
{
    memory::dims steps(sizes.size(), 1);
    for (size_t i = sizes.size() - 1; i > 0; i--)
        steps[i - 1] = steps[i] * sizes[i];
    return {sizes, memory::data_type::f32, steps};
}

memory::desc as_it_likes(const memory::desc &layout)
{
    return {layout.get_dims(), memory::data_type::f32, memory::format_tag::any};
}

// A plan is for one size of batch, and takes milliseconds to make. So a batch goes in parts of 1,
// 2, 3, 4, 6, 8, 12 and so on, and however its size changes, there are few plans.
long first_part_of(long batch)
{
    long unit = 1;
    while (batch / unit > 3)
        unit *= 2;
    return batch / unit * unit;
}

enum class Kind { FORWARD, DATA, WEIGHTS };

// The sizes of a convolution in oneDNN's order, in which the last axis changes fastest.
struct Problem {
    memory::dims x, w, y;
    memory::dims strides, gaps, before, after;

    Problem(const Windows &windows, long batch)
        : x{batch, windows.channels},
          w{windows.maps / windows.groups, windows.channels / windows.groups},
          y{batch, windows.maps}
    {
        if (windows.groups > 1)
            w.insert(w.begin(), windows.groups);
        for (auto axis = windows.axes.rbegin(); axis != windows.axes.rend(); ++axis) {
            x.push_back(axis->in);
            w.push_back(axis->kernel);
            y.push_back(axis->out);
            strides.push_back(axis->stride);
            gaps.push_back(axis->dilation - 1);
            before.push_back(axis->padding);
            after.push_back(
                std::max(0L, axis->place(axis->out - 1, axis->kernel - 1) + 1 - axis->in));
        }
    }

    Pass planned(Kind kind, bool adds) const
    {
        memory::desc in = plain(x);
        memory::desc kernel = plain(w);
        memory::desc out = plain(y);
        dnnl::convolution_forward::primitive_desc forward(
            processor(), dnnl::prop_kind::forward_training, DIRECT, as_it_likes(in),
            as_it_likes(kernel), as_it_likes(out), strides, gaps, before, after, attributes());
        if (kind == Kind::FORWARD) {
            return {forward,
                    {DNNL_ARG_SRC, in, forward},
                    {DNNL_ARG_WEIGHTS, kernel, forward},
                    {DNNL_ARG_DST, out, forward},
                    adds};
        }
        if (kind == Kind::DATA) {
            dnnl::convolution_backward_data::primitive_desc plan(
                processor(), DIRECT, as_it_likes(in), as_it_likes(kernel), as_it_likes(out),
                strides, gaps, before, after, forward, attributes());
            return {plan,
                    {DNNL_ARG_DIFF_DST, out, plan},
                    {DNNL_ARG_WEIGHTS, kernel, plan},
                    {DNNL_ARG_DIFF_SRC, in, plan},
                    adds};
        }
        dnnl::convolution_backward_weights::primitive_desc plan(
            processor(), DIRECT, as_it_likes(in), as_it_likes(kernel), as_it_likes(out), strides,
            gaps, before, after, forward, attributes());
        return {plan,
                {DNNL_ARG_DIFF_DST, out, plan},
                {DNNL_ARG_SRC, in, plan},
                {DNNL_ARG_DIFF_WEIGHTS, kernel, plan},
                adds};
    }
};

class Convolver : public kernels::Convolver<float> {
    const Windows windows;
    const long x_size = windows.channels * windows.product(&Slide::in);
    const long y_size = windows.maps * windows.product(&Slide::out);
    const kernels::MakeConvolver make_other;
    std::unique_ptr<kernels::Convolver<float>> made_other;
    std::map<std::tuple<Kind, bool, long, int>, Pass> passes;

    kernels::Convolver<float> &other()
    {
        if (!made_other)
            made_other = make_other(windows);
        return *made_other;
    }

    const Pass &pass(Kind kind, bool adds, long batch, int threads)
    {
        cntk_env_plan_for_threads(threads);
        auto key = std::make_tuple(kind, adds, batch, threads);
        auto found = passes.find(key);
        if (found == passes.end())
            found = passes.emplace(key, Problem(windows, batch).planned(kind, adds)).first;
        return found->second;
    }

    void run(Kind kind, bool adds, long batch, const float *a, const float *b, float *out,
             Scratch &scratch)
    {
        int threads = cntk_env_threads_at_hand();
        while (threads >
               0) // each try has fewer than the one before, and one thread is always there
            threads = pass(kind, adds, batch, threads).run(a, b, out, scratch);
    }

    // Calls work with the first sample of each part, and their number.
    template <class Work> static void in_parts(long batch, Work work)
    {
        for (long done = 0; done < batch; done += first_part_of(batch - done))
            work(done, first_part_of(batch - done));
    }

public:
    Convolver(Windows windows, kernels::MakeConvolver make_other)
        : windows(std::move(windows)), make_other(make_other)
    {
    }

    void forward(long batch, const float *x, const float *w, float *y, Scratch &scratch) override
    {
        // For one small sample, changing the layouts would take longer than the work.
        long unrolled =
            windows.product(&Slide::out) * windows.product(&Slide::kernel) * windows.channels;
        if (batch == 1 && windows.groups == 1 && unrolled < FEW_UNROLLED_NUMBERS)
            return other().forward(batch, x, w, y, scratch);
        in_parts(batch, [&](long first, long count) {
            run(Kind::FORWARD, false, count, x + first * x_size, w, y + first * y_size, scratch);
        });
    }

    void backward_data(long batch, const float *dy, const float *w, float *dx, bool adds,
                       Scratch &scratch) override
    {
        in_parts(batch, [&](long first, long count) {
            run(Kind::DATA, adds, count, dy + first * y_size, w, dx + first * x_size, scratch);
        });
    }

    void backward_weights(long batch, const float *dy, const float *x, float *dw, bool adds,
                          Scratch &scratch) override
    {
        bool suits_other = windows.groups == 1 && windows.product(&Slide::out) >= MANY_WINDOWS;
        int threads = cntk_env_threads_at_hand();
        if (batch == 0 ||
            (suits_other && pass(Kind::WEIGHTS, adds, first_part_of(batch), threads).is_makeshift))
            return other().backward_weights(batch, dy, x, dw, adds, scratch);
        in_parts(batch, [&](long first, long count) {
            run(Kind::WEIGHTS, adds || first > 0, count, dy + first * y_size, x + first * x_size,
                dw, scratch);
        });
    }
};

} // namespace
} // namespace onednn

kernels::Convolver<float> *kernels::cntk_env_onednn_convolver(const Windows &windows,
                                                              MakeConvolver other)
{
    auto skips_the_start = [](const Slide &axis) { return axis.padding < 0; };
    if (windows.axes.size() > 3 ||
        std::any_of(windows.axes.begin(), windows.axes.end(), skips_the_start))
        return nullptr;
    return new onednn::Convolver(windows, other);
}
