// A node of a kind that we know rehearses two steps, and what it asks for becomes its tasks.
#include "takeovers/linux/node_tasks.h"
#include "takeovers/rehearsal.h"
#include "takeovers/support.h"

namespace {

// Each of these does the same at every step, and all of it through functions that a rehearsal
// hears of. The names are as the compiler mangles them, with `If` for floats.
constexpr const char *REGULAR_KINDS[] = {
    "8PlusNodeIf",      "16ElementTimesNodeIf", "9SliceNodeIf",    "17StableSigmoidNodeIf",
    "8TanhNodeIf",      "9MinusNodeIf",         "11SigmoidNodeIf", "19RectifiedLinearNodeIf",
    "12RowStackNodeIf", "8ClipNodeIf",          "10NegateNodeIf",  "6IfNodeIf",
    "7ExpNodeIf",       "8PassNodeIf",          "8LessNodeIf",     "11GreaterNodeIf",
};

bool is_regular(Node &node)
{
    auto is_dense = [](const NodePtr &input) {
        return is_dense_on_cpu(input->of_floats().value());
    };
    bool has_weights = (node.is_a("9TimesNodeIf") || node.is_a("18TransposeTimesNodeIf")) &&
                       !node.of_floats().input(0).sequences();
    return (has_weights || std::any_of(std::begin(REGULAR_KINDS), std::end(REGULAR_KINDS),
                                       [&](const char *kind) { return node.is_a(kind); })) &&
           std::all_of(node.inputs().begin(), node.inputs().end(), is_dense);
}

// The second step is rehearsed first. It shows how far each operand moves from step to step.
class TaskMaker final : Rehearsal {
    ptrdiff_t lanes = 0;
    std::vector<kernels::Extent> &unzeroed;
    bool is_at_first_step = false;
    std::vector<kernels::Place> at_second_step;
    Tasks tasks; // null for what no task can do

    const kernels::Place *counterpart_of(const kernels::Place &place)
    {
        if (!is_at_first_step) {
            at_second_step.push_back(place);
            return nullptr;
        }
        tasks.emplace_back();
        return tasks.size() <= at_second_step.size() ? &at_second_step[tasks.size() - 1] : nullptr;
    }

    void note(const kernels::Operation &operation) override
    {
        const kernels::Place *second = counterpart_of(operation.start);
        if (second && operation.function.loop)
            tasks.back() = kernels::mapping_task(operation, *second, lanes);
    }

    void note(kernels::Factor<float> a, kernels::Factor<float> b, ptrdiff_t inner,
              kernels::Product<float> out, kernels::Blend blend) override
    {
        const kernels::Place *second = counterpart_of({{a.numbers, b.numbers}, out.numbers});
        bool is_plain = b.form == kernels::PLAIN && out.columns % lanes == 0 && blend.alpha == 1 &&
                        (blend.beta == 0 || blend.beta == 1);
        if (second && is_plain && second->arguments[0] == a.numbers &&
            second->arguments[1] == b.numbers + inner * out.columns &&
            second->out == out.numbers + out.rows * out.columns) {
            tasks.back() = kernels::product_task({a, out.rows, inner}, b.numbers, out.numbers,
                                                 out.columns / lanes, lanes, blend.beta == 1);
        }
    }

    void note_zeroing(float *numbers, ptrdiff_t count) override
    {
        unzeroed.push_back({numbers, count});
    }

public:
    explicit TaskMaker(std::vector<kernels::Extent> &unzeroed) : unzeroed(unzeroed) {}

    std::optional<Tasks> rehearse(Node &node, Pass pass)
    {
        lanes = static_cast<ptrdiff_t>(node.of_floats().sequences()->lanes);
        Meanwhile<Rehearsal *> listening(rehearsal, this);
        (node.*pass)(1);
        is_at_first_step = true;
        (node.*pass)(0);
        if (tasks.size() != at_second_step.size() ||
            std::count(tasks.begin(), tasks.end(), nullptr) > 0)
            return {};
        return std::move(tasks);
    }
};

} // namespace

std::optional<Tasks> tasks_of(Node &node, Pass pass, std::vector<kernels::Extent> &unzeroed)
{
    if (!is_plain_delay(node))
        return is_regular(node) ? TaskMaker(unzeroed).rehearse(node, pass) : std::nullopt;
    Tasks tasks;
    if (pass == &Node::forward) {
        tasks.push_back(values_of_delay(node));
    } else if (node.inputs()[0]->needs_gradient()) {
        TaskMaker(unzeroed).rehearse(node, pass); // by which CNTK sets both gradients up
        tasks.push_back(gradient_of_delay(node));
    }
    return tasks;
}
