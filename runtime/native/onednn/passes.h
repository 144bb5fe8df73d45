// One pass of a convolution in oneDNN, with the changes of layout around it.
#pragma once
#include "kernels/convolution.h"
#include "onednn/team.h"
#include <oneapi/dnnl/dnnl.hpp>
#include <optional>

namespace onednn {

using dnnl::memory;

inline dnnl::engine *new_engine()
{
    // Of the code that oneDNN has compiled for dropped plans. Its default would take hundreds of
    // MB.
    constexpr int REMEMBERED_PRIMITIVES = 256;
    if (kernels::users_limit() == kernels::Instructions::SSE4_2)
        dnnl::set_max_cpu_isa(dnnl::cpu_isa::sse41);
    if (kernels::users_limit() == kernels::Instructions::AVX2)
        dnnl::set_max_cpu_isa(dnnl::cpu_isa::avx2);
    dnnl::set_primitive_cache_capacity(REMEMBERED_PRIMITIVES);
    return new dnnl::engine(dnnl::engine::kind::cpu, 0);
}

// It is never destroyed, since a network may outlive this library's static objects.
inline const dnnl::engine &processor()
{
    static const dnnl::engine *made = new_engine();
    return *made;
}

inline dnnl::primitive_attr attributes(bool adds = false)
{
    dnnl::primitive_attr made;
    made.set_scratchpad_mode(dnnl::scratchpad_mode::user); // so that any thread can run it
    made.set_fpmath_mode(dnnl::fpmath_mode::strict);
    if (adds) {
        dnnl::post_ops afterwards;
        afterwards.append_sum();
        made.set_post_ops(afterwards);
    }
    return made;
}

inline size_t room_for(const memory::desc &layout)
{
    constexpr size_t PAGE = kernels::Scratch::ALIGNMENT;
    return (layout.get_size() + PAGE - 1) / PAGE * PAGE;
}

// A convolution's primitive, or one that changes a layout.
struct Step {
    dnnl::primitive primitive;
    memory::desc scratch;

    explicit Step(const dnnl::primitive_desc_base &plan)
        : primitive(plan.get()), scratch(plan.scratchpad_desc())
    {
    }

    void run(std::unordered_map<int, memory> arguments, char *room) const
    {
        thread_local dnnl::stream stream(processor());
        arguments.emplace(DNNL_ARG_SCRATCHPAD, memory(scratch, processor(), room));
        primitive.execute(stream, arguments);
    }
};

// An operand or a result, which CNTK has in one layout and oneDNN may want in another.
struct Tensor {
    int role;
    memory::desc cntks;
    memory::desc onednns;

    Tensor(int role, memory::desc cntks, const dnnl::primitive_desc &plan)
        : role(role), cntks(std::move(cntks)),
          onednns(plan.query_md(dnnl::query::exec_arg_md, role))
    {
    }

    memory given(const float *numbers) const
    {
        return {cntks, processor(), const_cast<float *>(numbers)};
    }
    memory in(char *room) const { return {onednns, processor(), room}; }

    // These two give nothing where no copy is needed.
    std::optional<Step> reading() const { return change(cntks, onednns, false); }
    std::optional<Step> writing(bool adds) const { return change(onednns, cntks, adds); }

    static std::optional<Step> change(const memory::desc &from, const memory::desc &to, bool adds)
    {
        if (from == to && !adds)
            return {};
        return Step(
            dnnl::reorder::primitive_desc(processor(), from, processor(), to, attributes(adds)));
    }
};

// The forward pass, or one of its two gradients, for one size of batch and one number of threads.
class Pass {
    Step step;
    Tensor first;
    Tensor second;
    Tensor result;
    std::optional<Step> read_first = first.reading();
    std::optional<Step> read_second = second.reading();
    std::optional<Step> write_result;

    static size_t room_of(const std::optional<Step> &change, const Tensor &tensor)
    {
        return change ? room_for(tensor.onednns) : 0;
    }

    size_t room_for_onednn() const
    {
        size_t most = room_for(step.scratch);
        for (const auto *change : {&read_first, &read_second, &write_result})
            most = std::max(most, *change ? room_for((*change)->scratch) : 0);
        return most;
    }

public:
    const bool is_makeshift; // oneDNN has no direct code for it on this processor

    Pass(const dnnl::primitive_desc &plan, Tensor first, Tensor second, Tensor result, bool adds)
        : step(plan), first(std::move(first)), second(std::move(second)), result(std::move(result)),
          write_result(this->result.writing(adds)),
          is_makeshift(std::strstr(plan.impl_info_str(), "gemm:") ||
                       std::strncmp(plan.impl_info_str(), "ref", 3) == 0)
    {
    }

    // Returns 0, or else the number of threads that it got, which were too few. What it would have
    // added to is then as it was.
    int run(const float *a, const float *b, float *out, kernels::Scratch &scratch) const
    {
        size_t second_at = room_of(read_first, first);
        size_t result_at = second_at + room_of(read_second, second);
        size_t own_at = result_at + room_of(write_result, result);
        char *room = static_cast<char *>(scratch.holding(own_at + room_for_onednn()));

        auto read = [&](const std::optional<Step> &change, const Tensor &tensor,
                        const float *numbers, size_t at) {
            if (!change)
                return tensor.given(numbers);
            memory changed = tensor.in(room + at);
            change->run({{DNNL_ARG_FROM, tensor.given(numbers)}, {DNNL_ARG_TO, changed}},
                        room + own_at);
            return changed;
        };
        memory from_a = read(read_first, first, a, 0);
        memory from_b = read(read_second, second, b, second_at);
        memory computed = write_result ? result.in(room + result_at) : result.given(out);

        cntk_env_watch_teams();
        step.run({{first.role, from_a}, {second.role, from_b}, {result.role, computed}},
                 room + own_at);
        int short_team = cntk_env_end_watching_teams();
        if (write_result && short_team == 0)
            write_result->run({{DNNL_ARG_FROM, computed}, {DNNL_ARG_TO, result.given(out)}},
                              room + own_at);
        return short_team;
    }
};

} // namespace onednn
