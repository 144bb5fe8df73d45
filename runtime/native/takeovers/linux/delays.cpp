// past_value and future_value move whole columns. Outside a recurrence too, CNTK does that one step
// at a time, and `sequence.last` and `Fold` are made of them.
#include "takeovers/linux/node_tasks.h"
#include "takeovers/support.h"

namespace {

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

// It has no matrices yet.
kernels::Shift shift_of(Node &node)
{
    ComputationNode<float> &delay = node.of_floats();
    const MBLayout &sequences = *delay.sequences();
    ptrdiff_t distance = node.is_a("PastValue") ? -delay.delay() : delay.delay();
    kernels::Shift shift{};
    shift.width = static_cast<ptrdiff_t>(count_of(delay.shape().sizes));
    shift.lanes = static_cast<ptrdiff_t>(sequences.lanes);
    shift.from = distance * shift.lanes;
    shift.marks = columns_that_reach(sequences, distance);
    return shift;
}

template <class Delay> Node *if_plain(Delay *delay, const FrameRange &steps)
{
    Node &node = layout::field_of<Node>(delay, 0);
    return steps.step == FrameRange::ALL_STEPS && is_tuned() && is_plain_delay(node) ? &node
                                                                                     : nullptr;
}

void run_at_once(const kernels::Task &task, const MBLayout &sequences)
{
    task.run_on_threads({0, 0, static_cast<ptrdiff_t>(sequences.steps * sequences.lanes)});
}

} // namespace

bool is_delay(const Node &node)
{
    return node.is_a("PastValueNode") || node.is_a("FutureValueNode");
}

bool is_plain_delay(Node &node)
{
    if (!is_delay(node) || !node.is_a("NodeIf"))
        return false;
    ComputationNode<float> &delay = node.of_floats();
    bool starts_in_a_loop = node.inputs().size() > 1 && node.inputs()[1]->is_in_a_loop();
    return !starts_in_a_loop && delay.input(0).sequences() == delay.sequences() &&
           is_dense_on_cpu(delay.input(0).value()) && is_dense_on_cpu(delay.value()) &&
           count_of(delay.input(0).shape().sizes) == count_of(delay.shape().sizes);
}

// The columns that are not marked hold an initial state, or the last minibatch's. Those do not
// depend on the other steps, so CNTK fills them in beforehand.
std::unique_ptr<kernels::Task> values_of_delay(Node &node)
{
    kernels::Shift shift = shift_of(node);
    for (size_t step = 0; step < node.of_floats().sequences()->steps; step++) {
        if (std::memchr(&shift.marks[step * shift.lanes], 0, shift.lanes))
            node.forward(step);
    }
    shift.in = node.of_floats().input(0).value().Data();
    shift.out = node.of_floats().value().Data();
    return kernels::shifting_task(std::move(shift));
}

std::unique_ptr<kernels::Task> gradient_of_delay(Node &node)
{
    kernels::Shift shift = shift_of(node);
    shift.in = node.of_floats().gradient()->Data();
    shift.out = node.of_floats().input(0).gradient()->Data();
    shift.adds = true;
    std::swap(shift.from, shift.to);
    return kernels::shifting_task(std::move(shift));
}

namespace Microsoft::MSR::CNTK {

template <class T, int direction>
void DelayedValueNodeBase<T, direction>::ForwardProp(const FrameRange &steps)
{
    if (Node *node = if_plain(this, steps))
        return run_at_once(*values_of_delay(*node), *this->sequences());
    cntks<&DelayedValueNodeBase::ForwardProp>(this, steps);
}

template <class T, int direction>
void DelayedValueNodeBase<T, direction>::BackpropTo(size_t input, const FrameRange &steps)
{
    Node *node = input == 0 ? if_plain(this, steps) : nullptr;
    if (node && is_dense_on_cpu(*this->gradient()) && is_dense_on_cpu(*this->input(0).gradient()))
        return run_at_once(*gradient_of_delay(*node), *this->sequences());
    cntks<&DelayedValueNodeBase::BackpropTo>(this, input, steps);
}

template struct DelayedValueNodeBase<float, -1>;
template struct DelayedValueNodeBase<float, 1>;

} // namespace Microsoft::MSR::CNTK
