// A sequence can go on from one minibatch to the next. past_value then reads the last steps of the
// same lane in the earlier minibatch. Those are another sequence's, or a gap, unless this one was
// the longest. So the earlier steps are first moved to where CNTK will look.
//
// A reader that truncates leaves its sequences unfinished. python/checkpoints.py keeps their state
// between a trainer's steps, so that neither a validation nor a restart loses it.
#include "abi/nodes.h"
#include "takeovers/support.h"

namespace {

using Sequence = MBLayout::Sequence;
template <class T> using PastValue = DelayedValueNodeBase<T, -1>;

// For each node, in the order in which they run: its lanes and rows, the steps that each lane's
// sequence has had, and the last of those steps' values.
struct Carried {
    const double *next = nullptr;
    const double *end = nullptr;
    std::vector<double> left;
    std::vector<const void *> nodes;
    bool is_wanted = false;
};
thread_local Carried carried;

// It is known by its deleter, since CNTK must not take it for a whole layout.
struct DeleteStandIn {
    void operator()(MBLayout *stand_in) const { delete stand_in; }
};

theirs::shared_ptr<MBLayout> stand_in(size_t steps, size_t lanes)
{
    return {new MBLayout{steps, lanes, {}}, DeleteStandIn()};
}

ptrdiff_t end_within(const MBLayout &sequences, const Sequence &sequence)
{
    return std::min(sequence.end, static_cast<ptrdiff_t>(sequences.steps));
}

ptrdiff_t steps_so_far(const MBLayout &sequences, const Sequence &sequence)
{
    return end_within(sequences, sequence) - sequence.begin;
}

// A reader keeps a sequence in its lane, and says how many steps it has had. Python keeps it at
// its place in the batch.
const Sequence *earlier_part(const MBLayout *earlier, const Sequence &sequence)
{
    const Sequence *found = nullptr;
    for (size_t i = 0; earlier && i < earlier->pieces.size(); i++) {
        const Sequence &piece = earlier->pieces[i];
        bool fits = piece.id != MBLayout::GAP && (sequence.begin == MBLayout::EARLIER ||
                                                  steps_so_far(*earlier, piece) == -sequence.begin);
        if (fits && earlier->is_unfinished(piece) && piece.lane == sequence.lane)
            return &piece;
        if (fits && piece.id == sequence.id)
            found = &piece;
    }
    return found;
}

bool is_continued(const Sequence &piece) { return piece.id != MBLayout::GAP && piece.begin < 0; }

bool goes_on_from(const MBLayout *earlier, const MBLayout &now)
{
    return std::all_of(now.pieces.begin(), now.pieces.end(), [&](const Sequence &piece) {
        return !is_continued(piece) || earlier_part(earlier, piece);
    });
}

template <class T> void take_carried(PastValue<T> &node)
{
    const double *record = carried.next;
    auto lanes = static_cast<size_t>(record[0]);
    auto rows = static_cast<size_t>(record[1]);
    const double *values = record + 2 + lanes;
    size_t columns = lanes * node.delay();
    if (rows != count_of(node.input(0).shape().sizes) ||
        carried.end - values < static_cast<ptrdiff_t>(rows * columns))
        refuse(node.name(), "the state of its unfinished sequences is another model's");
    carried.next = values + rows * columns;
    auto earlier = stand_in(node.delay(), lanes);
    for (size_t lane = 0; lane < lanes; lane++) {
        if (auto steps = static_cast<ptrdiff_t>(record[2 + lane]); steps > 0)
            earlier->pieces.push_back({lane, lane, node.delay() - steps, node.delay() + 1});
    }
    if (!goes_on_from(earlier.get(), *node.sequences()))
        return;
    std::vector<T> numbers(values, carried.next);
    node.old_value().SetValue(rows, columns, node.value().GetDeviceId(), numbers.data());
    node.old_sequences() = earlier;
}

template <class T> void leave_carried(const PastValue<T> &node)
{
    const MBLayout &now = *node.sequences();
    const Matrix<T> &value = node.old_value();
    size_t columns = now.lanes * node.delay();
    std::vector<double> steps(now.lanes);
    for (const Sequence &each : now.without_gaps()) {
        if (now.is_unfinished(each))
            steps[each.lane] = static_cast<double>(steps_so_far(now, each));
    }
    if (*std::max_element(steps.begin(), steps.end()) == 0 || columns > value.GetNumCols())
        return;
    Matrix<T> last = value.ColumnSlice(value.GetNumCols() - columns, columns);
    OnHost<T> numbers(last);
    std::vector<double> &left = carried.left;
    left.insert(left.end(),
                {static_cast<double>(now.lanes), static_cast<double>(last.GetNumRows())});
    left.insert(left.end(), steps.begin(), steps.end());
    left.insert(left.end(), numbers.data(), numbers.data() + count_of(last));
}

template <class T> void move_values(PastValue<T> &node, std::vector<T> &sources)
{
    Matrix<T> &value = node.old_value();
    if (value.GetMatrixType() != DENSE)
        refuse(node.name(), "a sparse sequence can go on only where it was the batch's longest");
    Matrix<T> moved(value.GetNumRows(), sources.size(), value.GetDeviceId());
    moved.SetValue(0);
    add_columns(value, sources, moved);
    value.Resize(moved.GetNumRows(), moved.GetNumCols());
    value.AssignValuesOf(moved);
}

bool is_lined_up(const MBLayout *earlier, const MBLayout &now, int delay)
{
    return std::all_of(now.pieces.begin(), now.pieces.end(), [&](const Sequence &piece) {
        if (!is_continued(piece))
            return true;
        const Sequence *part = earlier_part(earlier, piece);
        return part && part->lane == piece.lane && earlier->lanes == now.lanes &&
               part->end >= static_cast<ptrdiff_t>(earlier->steps) &&
               static_cast<ptrdiff_t>(earlier->steps) >= delay;
    });
}

// CNTK works out where an EARLIER sequence began from the stand-in, and then tells the other nodes.
template <class T, int direction> void line_up(DelayedValueNodeBase<T, direction> &node)
{
    MBLayout &now = *node.sequences();
    const MBLayout *earlier = node.old_sequences().get();
    int delay = node.delay();
    if (is_lined_up(earlier, now, direction < 0 ? delay : 0))
        return;
    auto lined_up = stand_in(delay, now.lanes);
    std::vector<T> sources(delay * now.lanes, NO_COLUMN);
    for (Sequence &piece : now.pieces) {
        if (!is_continued(piece))
            continue;
        const Sequence *part = earlier_part(earlier, piece);
        if (!part && piece.begin == MBLayout::EARLIER)
            refuse(node.name(), "sequence %zu is to go on, but the last call had none in its place",
                   piece.id);
        ptrdiff_t steps = part ? steps_so_far(*earlier, *part) : 0;
        lined_up->pieces.push_back({piece.id, piece.lane, delay - steps, delay});
        if (!part && direction < 0) // the model has not seen its beginning, and so starts here
            piece.begin = MBLayout::EARLIER;
        for (ptrdiff_t back = 1; direction < 0 && back <= std::min<ptrdiff_t>(delay, steps);
             back++) {
            ptrdiff_t step = end_within(*earlier, *part) - back;
            if (step < 0)
                refuse(node.name(),
                       "it looks %d steps back, further than the last call's part of a sequence",
                       delay);
            sources[lined_up->column_of(piece.lane, delay - back)] =
                T(earlier->column_of(part->lane, step));
        }
    }
    if constexpr (direction < 0) {
        if (earlier)
            move_values(node, sources);
    }
    node.old_sequences() = lined_up;
}

} // namespace

extern "C" {

// Python calls these two around a training step. The second gives the count of the new numbers.
void cntk_env_carry_in(const double *numbers, size_t count)
{
    carried = {numbers, numbers + count, {}, {}, true};
}

size_t cntk_env_carry_out(const double **numbers)
{
    carried.is_wanted = false;
    carried.next = carried.end = nullptr;
    *numbers = carried.left.data();
    return carried.left.size();
}

} // extern "C"

namespace Microsoft::MSR::CNTK {

template <class T, int direction> void DelayedValueNodeBase<T, direction>::BeginForwardProp()
{
    if constexpr (direction < 0) {
        if (carried.next != carried.end)
            take_carried(*this);
    }
    line_up(*this);
    cntks<&DelayedValueNodeBase::BeginForwardProp>(this);
}

template <class T, int direction> void DelayedValueNodeBase<T, direction>::EndForwardProp()
{
    if (theirs::get_deleter<DeleteStandIn>(this->old_sequences()))
        this->old_sequences() = nullptr;
    cntks<&DelayedValueNodeBase::EndForwardProp>(this);
    if constexpr (direction < 0) {
        // A progress writer may run the network again before the step returns.
        if (carried.is_wanted &&
            std::count(carried.nodes.begin(), carried.nodes.end(), this) == 0) {
            carried.nodes.push_back(this);
            leave_carried(*this);
        }
    }
}

template struct DelayedValueNodeBase<float, -1>;
template struct DelayedValueNodeBase<float, 1>;
template struct DelayedValueNodeBase<double, -1>;
template struct DelayedValueNodeBase<double, 1>;

} // namespace Microsoft::MSR::CNTK
