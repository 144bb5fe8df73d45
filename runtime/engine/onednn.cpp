// Convolutions of floats by oneDNN. It is a library of its own, which the engine can do without.
#include "loops.h"
#include "windows.h"
#include <cstring>
#include <omp.h>
#include <oneapi/dnnl/dnnl.hpp>
#include <optional>

namespace {
using dnnl::memory;

// Of the code that oneDNN has compiled for earlier sizes. Its default would take hundreds of MB.
constexpr int REMEMBERED_PRIMITIVES = 256;

const dnnl::engine &processor()
{
    static auto *made = (dnnl::set_primitive_cache_capacity(REMEMBERED_PRIMITIVES), new dnnl::engine(dnnl::engine::kind::cpu, 0));
    return *made;
}

// All the convolutions of a thread share these: for two operands, the result, and oneDNN's own use.
thread_local Room rooms[4];

memory in_room(int number, const memory::desc &layout) { return {layout, processor(), rooms[number].holding(layout.get_size())}; }

memory::desc plain(const memory::dims &sizes)
{
    memory::dims steps(sizes.size(), 1);
    for (size_t i = sizes.size() - 1; i > 0; i--)
        steps[i - 1] = steps[i] * sizes[i];
    return {sizes, memory::data_type::f32, steps};
}

memory::desc as_it_likes(const memory::desc &layout) { return {layout.get_dims(), memory::data_type::f32, memory::format_tag::any}; }

dnnl::primitive_attr attributes(bool adds = false)
{
    dnnl::primitive_attr made;
    made.set_scratchpad_mode(dnnl::scratchpad_mode::user); // so that any thread can run it
    made.set_fpmath_mode(dnnl::fpmath_mode::strict);
    if (dnnl::post_ops after; adds)
        after.append_sum(), made.set_post_ops(after);
    return made;
}

struct Step {
    dnnl::primitive primitive;
    memory::desc scratch;
    bool is_makeshift; // oneDNN has no direct code for it on this processor

    explicit Step(const dnnl::primitive_desc_base &plan)
        : primitive(plan.get()), scratch(plan.scratchpad_desc()), is_makeshift(strstr(plan.impl_info_str(), "gemm:") || !strncmp(plan.impl_info_str(), "ref", 3)) {}
    void run(std::unordered_map<int, memory> arguments) const
    {
        thread_local dnnl::stream stream(processor());
        arguments.emplace(DNNL_ARG_SCRATCHPAD, in_room(3, scratch));
        primitive.execute(stream, arguments);
    }
};

// An operand or a result, which CNTK has in one layout and oneDNN wants in another.
class Tensor {
    memory::desc cntks, onednns;
    std::optional<Step> changes[2]; // one that overwrites, and one that adds

    void change(const memory &from, const memory &to, bool adds)
    {
        if (!changes[adds])
            changes[adds].emplace(dnnl::reorder::primitive_desc(from, to, attributes(adds)));
        changes[adds]->run({{DNNL_ARG_FROM, from}, {DNNL_ARG_TO, to}});
    }

public:
    int role;
    Tensor(int role, const memory::desc &cntks, const dnnl::primitive_desc &plan)
        : cntks(cntks), onednns(plan.query_md(dnnl::query::exec_arg_md, role)), role(role) {}

    memory read(int room, const float *numbers)
    {
        memory given(cntks, processor(), (void *)numbers);
        if (cntks == onednns)
            return given;
        memory changed = in_room(room, onednns);
        change(given, changed, false);
        return changed;
    }

    template <class Compute> void write(float *numbers, bool adds, Compute compute)
    {
        memory given(cntks, processor(), numbers);
        if (cntks == onednns && !adds)
            return compute(given);
        memory result = in_room(2, onednns);
        compute(result);
        change(result, given, adds);
    }
};

// The forward pass, or one of its two gradients.
struct Pass {
    Step step;
    Tensor first, second, result;

    void run(const float *a, const float *b, float *out, bool adds)
    {
        result.write(out, adds, [&](const memory &to) {
            step.run({{first.role, first.read(0, a)}, {second.role, second.read(1, b)}, {result.role, to}});
        });
    }
};

class OneDnn : public Convolver<float> {
    enum { FORWARD, DATA, WEIGHTS };
    memory::dims x_sizes, w_sizes, y_sizes, strides, gaps, before, after;
    const Windows windows;
    MakeConvolver *const make_unrolled;
    std::unique_ptr<Convolver<float>> made_unrolled;
    int threads = 0;
    std::optional<Pass> passes[3]; // for the latest batch size and number of threads

    template <class Plan, class... Hint> Plan gradient_plan(const memory::desc (&layouts)[3], Hint... hint) const
    {
        return {processor(), dnnl::algorithm::convolution_direct, layouts[0], layouts[1], layouts[2], strides, gaps,
                before, after, hint..., attributes()};
    }

    Pass planned(int which) const
    {
        memory::desc x = plain(x_sizes), w = plain(w_sizes), y = plain(y_sizes);
        memory::desc open[3] = {as_it_likes(x), as_it_likes(w), as_it_likes(y)};
        dnnl::convolution_forward::primitive_desc forward(
            processor(), dnnl::prop_kind::forward_training, dnnl::algorithm::convolution_direct, open[0], open[1],
            open[2], strides, gaps, before, after, attributes());
        if (which == FORWARD)
            return {Step(forward), {DNNL_ARG_SRC, x, forward}, {DNNL_ARG_WEIGHTS, w, forward}, {DNNL_ARG_DST, y, forward}};
        if (which == DATA) {
            auto plan = gradient_plan<dnnl::convolution_backward_data::primitive_desc>(open, forward);
            return {Step(plan), {DNNL_ARG_DIFF_DST, y, plan}, {DNNL_ARG_WEIGHTS, w, plan}, {DNNL_ARG_DIFF_SRC, x, plan}};
        }
        auto plan = gradient_plan<dnnl::convolution_backward_weights::primitive_desc>(open, forward);
        return {Step(plan), {DNNL_ARG_DIFF_DST, y, plan}, {DNNL_ARG_SRC, x, plan}, {DNNL_ARG_DIFF_WEIGHTS, w, plan}};
    }

    Pass &pass(int which, long batch)
    {
        if (batch != x_sizes[0] || threads != omp_get_max_threads()) {
            x_sizes[0] = y_sizes[0] = batch, threads = omp_get_max_threads();
            for (auto &each : passes)
                each.reset();
        }
        return passes[which] ? *passes[which] : passes[which].emplace(planned(which));
    }

    Convolver<float> &unrolled() { return *(made_unrolled ? made_unrolled : made_unrolled = make_unrolled(windows)); }

public:
    OneDnn(const Windows &windows, MakeConvolver *make_unrolled)
        : x_sizes{0, windows.channels}, w_sizes{windows.maps / windows.groups, windows.channels / windows.groups},
          y_sizes{0, windows.maps}, windows(windows), make_unrolled(make_unrolled)
    {
        if (windows.groups > 1)
            w_sizes.insert(w_sizes.begin(), windows.groups);
        for (auto axis = windows.axes.rbegin(); axis != windows.axes.rend(); ++axis) {
            x_sizes.push_back(axis->in), w_sizes.push_back(axis->kernel), y_sizes.push_back(axis->out);
            strides.push_back(axis->stride), gaps.push_back(axis->dilation - 1), before.push_back(axis->padding);
            after.push_back(std::max(0L, axis->place(axis->out - 1, axis->kernel - 1) + 1 - axis->in));
        }
    }

    void forward(long batch, const float *x, const float *w, float *y) override
    {
        // For one small sample, changing the layouts would take longer than the work.
        long unrolled_size = windows.product(&Slide::out) * windows.product(&Slide::kernel) * windows.channels;
        if (batch == 1 && windows.groups == 1 && unrolled_size < 1 << 16)
            return unrolled().forward(batch, x, w, y);
        pass(FORWARD, batch).run(x, w, y, false);
    }
    void backward_data(long batch, const float *dy, const float *w, float *dx, bool adds) override
    {
        pass(DATA, batch).run(dy, w, dx, adds);
    }
    void backward_weights(long batch, const float *dy, const float *x, float *dw, bool adds) override
    {
        Pass &own = pass(WEIGHTS, batch);
        if (own.step.is_makeshift && windows.groups == 1 && windows.product(&Slide::out) >= 256)
            return unrolled().backward_weights(batch, dy, x, dw, adds);
        own.run(dy, x, dw, adds);
    }
};

} // namespace

extern "C" __attribute__((visibility("default"))) Convolver<float> *cntk_env_convolver(const Windows &windows, MakeConvolver *make_unrolled)
{
    // CNTK skips the input's start where a stride is longer than its kernel.
    auto skips = [](const Slide &axis) { return axis.padding < 0; };
    if (windows.axes.size() > 3 || std::any_of(windows.axes.begin(), windows.axes.end(), skips))
        return nullptr;
    return new OneDnn(windows, make_unrolled);
}
