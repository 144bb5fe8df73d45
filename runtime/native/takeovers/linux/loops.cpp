// Recurrences of floats on a CPU run from a plan. At each step, CNTK's own way makes new views of
// each node's matrices, which takes far longer than a small cell's arithmetic.
//
// A node of a kind that we know rehearses two steps, and what it asks for becomes the plan's tasks.
// Any other node is called at each step, as CNTK would. All values stay in the nodes' own matrices.
#include "kernels/plans.h"
#include "networks.h"
#include "takeovers/rehearsal.h"
#include "takeovers/support.h"

namespace {

using Node = ComputationNodeBase;
using Tasks = std::vector<std::unique_ptr<kernels::Task>>;
using Pass = void (Node::*)(size_t step);

// Each of these does the same at every step, and all of it through functions that a rehearsal
// hears of. The names are as the compiler mangles them, with `If` for floats.
constexpr const char *REGULAR_KINDS[] = {
    "8PlusNodeIf",     "16ElementTimesNodeIf", "9SliceNodeIf",     "17StableSigmoidNodeIf",
    "8TanhNodeIf",     "9MinusNodeIf",         "11SigmoidNodeIf",  "19RectifiedLinearNodeIf",
    "12RowStackNodeIf", "8ClipNodeIf",         "10NegateNodeIf",   "6IfNodeIf",
    "7ExpNodeIf",      "8PassNodeIf",          "8LessNodeIf",      "11GreaterNodeIf",
};

bool is_regular(Node &node)
{
    auto is_dense = [](const NodePtr &input) { return is_dense_on_cpu(input->of_floats().value()); };
    bool has_weights = (node.is_a("9TimesNodeIf") || node.is_a("18TransposeTimesNodeIf")) &&
                       !node.of_floats().input(0).sequences();
    return (has_weights || std::any_of(std::begin(REGULAR_KINDS), std::end(REGULAR_KINDS),
                                       [&](const char *kind) { return node.is_a(kind); })) &&
           std::all_of(node.inputs().begin(), node.inputs().end(), is_dense);
}

// The second step is rehearsed first. It shows how far each operand moves from step to step.
class TaskMaker final : Rehearsal {
    ptrdiff_t lanes;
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
                                                 out.columns / lanes, blend.beta == 1);
        }
    }

public:
    std::optional<Tasks> tasks_of(Node &node, Pass pass)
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

bool is_plain_delay(Node &node)
{
    if (!node.is_a("13PastValueNodeIf") && !node.is_a("15FutureValueNodeIf"))
        return false;
    ComputationNode<float> &delay = node.of_floats();
    bool starts_in_a_loop = node.inputs().size() > 1 && node.inputs()[1]->is_in_a_loop();
    return !starts_in_a_loop && is_dense_on_cpu(delay.input(0).value()) &&
           count_of(delay.input(0).shape().sizes) == count_of(delay.shape().sizes);
}

// Marks the columns whose sequence also has, in this minibatch, the step that lies so far away.
std::vector<char> columns_that_reach(const MBLayout &sequences, ptrdiff_t distance)
{
    std::vector<char> marks(sequences.steps * sequences.lanes);
    for (const MBLayout::Sequence &each : sequences.without_gaps()) {
        ptrdiff_t begin = std::max<ptrdiff_t>(each.begin, 0);
        ptrdiff_t end = std::min(each.end, static_cast<ptrdiff_t>(sequences.steps));
        for (ptrdiff_t step = std::max(begin, begin - distance);
             step < std::min(end, end - distance); step++)
            marks[sequences.column_of(each.lane, step)] = 1;
    }
    return marks;
}

// The other columns of a delay hold an initial state, or the last minibatch's. Those do not depend
// on the loop, so CNTK fills them in beforehand. In the loop, they hand no gradient on.
Tasks tasks_of_delay(Node &node, Pass pass)
{
    ComputationNode<float> &delay = node.of_floats();
    const MBLayout &sequences = *delay.sequences();
    ptrdiff_t distance = node.is_a("PastValue") ? -delay.delay() : delay.delay();
    auto columns = distance * static_cast<ptrdiff_t>(sequences.lanes);
    auto width = static_cast<ptrdiff_t>(count_of(delay.shape().sizes));
    std::vector<char> marks = columns_that_reach(sequences, distance);
    Tasks tasks;
    if (pass == &Node::forward) {
        for (size_t step = 0; step < sequences.steps; step++) {
            if (std::memchr(&marks[sequences.column_of(0, step)], 0, sequences.lanes))
                node.forward(step);
        }
        tasks.push_back(kernels::shifting_task({delay.input(0).value().Data(), delay.value().Data(),
                                                width, columns, 0, false, std::move(marks)}));
    } else if (node.inputs()[0]->needs_gradient()) {
        TaskMaker().tasks_of(node, pass); // by which CNTK sets both gradients up
        tasks.push_back(
            kernels::shifting_task({delay.gradient()->Data(), delay.input(0).gradient()->Data(),
                                    width, 0, columns, true, std::move(marks)}));
    }
    return tasks;
}

void add_to(kernels::Plan &plan, Node &node, Pass pass)
{
    std::optional<Tasks> tasks;
    if (is_plain_delay(node))
        tasks = tasks_of_delay(node, pass);
    else if (is_regular(node))
        tasks = TaskMaker().tasks_of(node, pass);
    if (!tasks)
        return plan.add_call([&node, pass](ptrdiff_t step) { (node.*pass)(step); });
    for (auto &task : *tasks)
        plan.add(std::move(task));
}

bool suits_a_plan(Recurrence &loop)
{
    constexpr size_t FEWEST_STEPS = 3;
    auto is_ours = [](const NodePtr &node) {
        return node->is_a("NodeIf") && is_dense_on_cpu(node->of_floats().value()) &&
               count_of(node->of_floats().shape().sizes) > 0;
    };
    bool is_watched =
        Globals::m_enableNodeTiming || ::CNTK::Internal::GetComputationNetworkTraceLevel() > 0;
    return is_tuned() && CPUMatrix<float>::GetOptimizationFlags() != 0 && !is_watched &&
           loop.of_floats().sequences()->steps >= FEWEST_STEPS &&
           std::all_of(loop.nodes().begin(), loop.nodes().end(), is_ours);
}

template <class Order>
void run_by_plan(Recurrence &loop, Order first, Order end, Pass pass, bool goes_backwards)
{
    kernels::Plan plan;
    std::for_each(first, end, [&](const NodePtr &node) { add_to(plan, *node, pass); });
    const MBLayout &sequences = *loop.of_floats().sequences();
    plan.run(sequences.steps, sequences.lanes, goes_backwards);
}

} // namespace

namespace Microsoft::MSR::CNTK {

void Recurrence::ForwardProp(const FrameRange &unused)
{
    if (!suits_a_plan(*this))
        return cntks<&Recurrence::ForwardProp>(this, unused);
    run_by_plan(*this, nodes().begin(), nodes().end(), &Node::forward, goes_backwards());
    BumpEvalTimeStamp(nodes());
}

void Recurrence::Backprop(const FrameRange &unused, bool in_this_loop, bool in_outer_loop)
{
    if (!suits_a_plan(*this))
        return cntks<&Recurrence::Backprop>(this, unused, in_this_loop, in_outer_loop);
    run_by_plan(*this, nodes().rbegin(), nodes().rend(), &Node::backward, !goes_backwards());
}

} // namespace Microsoft::MSR::CNTK
