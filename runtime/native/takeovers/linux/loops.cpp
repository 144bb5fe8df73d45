// Recurrences of floats on a CPU run from a plan. At each step, CNTK's own way makes new views of
// each node's matrices, which takes far longer than a small cell's arithmetic.
//
// A node that has no tasks is called at each step, as CNTK would. If all have tasks, then what
// nobody reads after its own step is not kept. Any other value lies where CNTK would have put it.
#include "takeovers/linux/node_tasks.h"
#include "takeovers/linux/passes.h"
#include "takeovers/support.h"

namespace {

using kernels::Extent;

Extent extent_of(const Matrix<float> &matrix)
{
    return {matrix.Data(), static_cast<ptrdiff_t>(count_of(matrix))};
}

// Lists the nodes that have nothing to do with another step than their own.
std::vector<Node *> bound_to_their_step(const Recurrence &loop)
{
    std::vector<const Node *> others;
    for (const NodePtr &node : loop.nodes()) {
        if (is_delay(*node))
            others.insert(others.end(), {node.get(), node->inputs()[0].get()});
    }
    std::vector<Node *> found;
    for (const NodePtr &node : loop.nodes()) {
        if (std::count(others.begin(), others.end(), node.get()) == 0)
            found.push_back(node.get());
    }
    return found;
}

std::vector<Node *> with_passing_values(const Recurrence &loop)
{
    if (!nodes_of_the_pass)
        return {};
    std::vector<Node *> found = bound_to_their_step(loop);
    auto drop_its_inputs = [&](const Node &reader) {
        for (const NodePtr &input : reader.inputs()) {
            if (input->is_in_a_loop())
                found.erase(std::remove(found.begin(), found.end(), input.get()), found.end());
        }
    };
    for (const NodePtr &outer : *nodes_of_the_pass) {
        if (outer.get() != &loop)
            each_within(outer, drop_its_inputs);
    }
    auto is_kept = [](const Node *node) { return !node->has_a_passing_value(); };
    found.erase(std::remove_if(found.begin(), found.end(), is_kept), found.end());
    return found;
}

// After the loop, CNTK hands a gradient on to the inputs outside it, for all steps at once.
bool hands_its_gradient_out(const Node &node)
{
    return std::any_of(node.inputs().begin(), node.inputs().end(),
                       [](const NodePtr &x) { return x->needs_gradient() && !x->is_in_a_loop(); });
}

class Planner {
    struct Work {
        Tasks tasks;
        Node *to_call; // in their place
    };

    Recurrence &loop;
    const MBLayout &sequences = *loop.of_floats().sequences();
    const Pass pass;
    std::vector<Work> all_work; // in the order in which it is done
    std::vector<Extent> unzeroed;

    void reuse_first_step(Extent matrix)
    {
        for (Work &work : all_work) {
            for (auto &task : work.tasks)
                task->reuse_first_step(matrix);
        }
    }

    // A gradient that starts within its step is set to zero there, just before it is needed.
    void zero_gradients_step_by_step()
    {
        Tasks &zeroings = all_work.insert(all_work.begin(), Work{})->tasks;
        for (Node *node : bound_to_their_step(loop)) {
            if (!node->needs_gradient())
                continue;
            Extent gradient = extent_of(*node->of_floats().gradient());
            auto found = std::find_if(unzeroed.begin(), unzeroed.end(),
                                      [&](Extent each) { return each.begin == gradient.begin; });
            if (found == unzeroed.end())
                continue;
            unzeroed.erase(found);
            zeroings.push_back(kernels::zeroing_task(
                gradient.begin, count_of(node->of_floats().shape().sizes), sequences.lanes));
            if (!hands_its_gradient_out(*node))
                reuse_first_step(gradient);
        }
    }

public:
    Planner(Recurrence &loop, Pass pass) : loop(loop), pass(pass)
    {
        const Nodes &nodes = loop.nodes();
        bool all_have_tasks = true;
        for (size_t i = 0; i < nodes.size(); i++) {
            Node &node = *nodes[pass == &Node::forward ? i : nodes.size() - 1 - i];
            std::optional<Tasks> tasks = tasks_of(node, pass, unzeroed);
            all_have_tasks &= tasks.has_value();
            all_work.push_back(tasks ? Work{std::move(*tasks), nullptr} : Work{{}, &node});
        }
        if (all_have_tasks && pass == &Node::forward) {
            for (Node *node : with_passing_values(loop))
                reuse_first_step(extent_of(node->of_floats().value()));
        } else if (all_have_tasks) {
            zero_gradients_step_by_step();
        }
    }

    void run()
    {
        for (Extent gradient : unzeroed)
            kernels::fill(gradient.count, gradient.begin, 0);
        kernels::Plan plan;
        for (Work &work : all_work) {
            for (auto &task : work.tasks)
                plan.add(std::move(task));
            if (Node *node = work.to_call)
                plan.add_call([node, pass = pass](ptrdiff_t step) { (node->*pass)(step); });
        }
        bool is_forward = pass == &Node::forward;
        plan.run(sequences.steps, sequences.lanes, loop.goes_backwards() == is_forward);
    }
};

bool suits_a_plan(Recurrence &loop)
{
    constexpr size_t FEWEST_STEPS = 3;
    auto is_ours = [](const NodePtr &node) {
        return node->is_a("NodeIf") && is_dense_on_cpu(node->of_floats().value()) &&
               count_of(node->of_floats().shape().sizes) > 0;
    };
    bool is_watched = Globals::m_enableNodeTiming || ::CNTK::GetCheckedMode() ||
                      ::CNTK::Internal::GetComputationNetworkTraceLevel() > 0;
    return is_tuned() && CPUMatrix<float>::GetOptimizationFlags() != 0 && !is_watched &&
           loop.of_floats().sequences()->steps >= FEWEST_STEPS &&
           std::all_of(loop.nodes().begin(), loop.nodes().end(), is_ours);
}

} // namespace

namespace Microsoft::MSR::CNTK {

void Recurrence::ForwardProp(const FrameRange &unused)
{
    if (!suits_a_plan(*this))
        return cntks<&Recurrence::ForwardProp>(this, unused);
    Planner(*this, &Node::forward).run();
    BumpEvalTimeStamp(nodes());
}

void Recurrence::Backprop(const FrameRange &unused, bool in_this_loop, bool in_outer_loop)
{
    if (!suits_a_plan(*this))
        return cntks<&Recurrence::Backprop>(this, unused, in_this_loop, in_outer_loop);
    Planner(*this, &Node::backward).run();
}

} // namespace Microsoft::MSR::CNTK
