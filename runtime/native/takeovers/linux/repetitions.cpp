// Repeats a small network's last prediction for other numbers of the same shape. On such a network,
// CNTK's checks and conversions take several times as long as the nodes do.
//
// A repetition is one call that keeps the GIL, and so needs no lock. Any other use of the network
// gives its input a new time stamp, after which the repetition no longer counts.
#include "python.h"
#include "takeovers/linux/passes.h"
#include "takeovers/support.h"

namespace {

constexpr size_t MOST_NUMBERS = 1 << 18; // in all the values and weights

struct Repetition {
    Nodes nodes;
    Action forward;
    Nodes input; // the only one
    uint64_t time_stamp = 0;

    // When CNTK drops a network, it takes each node's inputs away.
    bool is_current() const
    {
        return input[0]->time_stamp() == time_stamp && !nodes.back()->inputs().empty();
    }

    bool run(const PyBuffer &x, const PyBuffer &y)
    {
        const Matrix<float> &first = input[0]->of_floats().value();
        const Matrix<float> &last = nodes.back()->of_floats().value();
        if (count_of(first) * sizeof(float) != static_cast<size_t>(x.bytes))
            return false;
        std::memcpy(first.Data(), x.numbers, x.bytes);
        ComputationNetwork::BumpEvalTimeStamp(input);
        std::for_each(nodes.begin(), nodes.end(), forward);
        if (count_of(last) * sizeof(float) != static_cast<size_t>(y.bytes))
            return false;
        std::memcpy(y.numbers, last.Data(), y.bytes);
        time_stamp = input[0]->time_stamp();
        return true;
    }
};

thread_local std::unique_ptr<Repetition> *wanted = nullptr;

// Each node must be worked out anew from the batch, with no state and no random numbers. One that
// depends on weights alone would not learn that they have changed.
bool is_repeatable(ComputationNodeBase &node, const MBLayout *batch)
{
    constexpr const char *WITH_STATE[] = {"Assign",      "Random",      "UserDefined", "PastValue",
                                          "Accumulator", "FutureValue", "CustomProxy"};
    if (node.is_a("LearnableParameterIf"))
        return true;
    bool has_state = std::any_of(std::begin(WITH_STATE), std::end(WITH_STATE),
                                 [&](const char *kind) { return node.is_a(kind); });
    return !has_state && (node.is_a("NodeIf") || node.is_a("10InputValueIf")) &&
           node.of_floats().sequences() == batch && is_dense_on_cpu(node.of_floats().value());
}

void drop(void *capsule)
{
    delete static_cast<Repetition *>(PyCapsule_GetPointer(capsule, nullptr));
}

struct Borrowed : PyBuffer {
    bool is_there;

    explicit Borrowed(void *array) : PyBuffer{}, is_there(PyObject_GetBuffer(array, this, 0) == 0)
    {
    }
    ~Borrowed() { PyBuffer_Release(this); }
};

} // namespace

void offer_for_repetition(const Nodes &nodes, const Action &forward)
{
    std::unique_ptr<Repetition> *place = std::exchange(wanted, nullptr);
    if (!place || !is_tuned() || numbers_in(nodes) > MOST_NUMBERS)
        return;
    Nodes inputs;
    std::copy_if(nodes.begin(), nodes.end(), std::back_inserter(inputs),
                 [](const NodePtr &node) { return node->is_a("InputValue"); });
    const MBLayout *batch = inputs.size() == 1 ? inputs[0]->of_floats().sequences() : nullptr;
    if (batch && batch->steps == 1 && !nodes.back()->inputs().empty() &&
        std::all_of(nodes.begin(), nodes.end(),
                    [&](const NodePtr &node) { return is_repeatable(*node, batch); }))
        place->reset(new Repetition{nodes, forward, inputs, inputs[0]->time_stamp()});
}

extern "C" {

// Calls a Python function that makes one prediction. Gives what repeats that, or else None.
void *cntk_env_note_prediction(void *function, void *arguments)
{
    std::unique_ptr<Repetition> made;
    Meanwhile asking(wanted, &made);
    void *result = PyObject_CallObject(function, arguments);
    if (!result)
        return nullptr;
    Py_DecRef(result);
    return made ? PyCapsule_New(made.release(), nullptr, drop) : Py_BuildValue("");
}

// Both arrays are of floats, in C's order. After a no, the prediction must go the usual way.
int cntk_env_repeat_prediction(void *capsule, void *input, void *output)
{
    auto &repetition = *static_cast<Repetition *>(PyCapsule_GetPointer(capsule, nullptr));
    Borrowed x(input);
    Borrowed y(output);
    try {
        return x.is_there && y.is_there && repetition.is_current() && repetition.run(x, y);
    } catch (const std::exception &) { // which the usual way will raise
        return false;
    }
}

} // extern "C"
