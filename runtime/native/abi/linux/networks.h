// How CNTK runs a whole network, and the recurrences in it. We take that over only on Linux.
#pragma once
#include "abi/nodes.h"
#include <atomic>
#include <functional>
#include <optional>

namespace Microsoft::MSR::CNTK {

using NodePtr = std::shared_ptr<ComputationNodeBase>;
using Nodes = std::vector<NodePtr>;
using Action = std::function<void(const NodePtr &)>;

struct Globals {
    static std::atomic<bool> m_enableNodeTiming;
    static std::atomic<bool> m_enableShareNodeValueMatrices;
};

// A node of any type of numbers, or a whole recurrence.
class ComputationNodeBase {
    template <class... Arguments> void call(size_t place, Arguments... arguments)
    {
        using Method = void (*)(ComputationNodeBase *, Arguments...);
        layout::field_of<Method>(layout::field_of<void *>(this, 0), place)(this, arguments...);
    }

    bool flag(size_t offset) const { return layout::field_of<bool>(this, offset); }

    // A step's range is one step long, has all the lanes, and names its layout.
    FrameRange range_of(size_t step)
    {
        return {step, {0, 1, SIZE_MAX, reinterpret_cast<size_t>(of_floats().sequences())}};
    }

public:
    ComputationNode<float> &of_floats()
    {
        return layout::field_of<ComputationNode<float>>(this, 0);
    }
    bool is_a(const char *kind) const { return layout::class_name_has(this, kind); }
    bool needs_gradient() const { return flag(layout::NODE_NEEDS_GRADIENT); }
    bool is_in_a_loop() const { return flag(layout::NODE_IS_IN_A_LOOP); }
    uint64_t time_stamp() const
    {
        return layout::field_of<uint64_t>(this, layout::NODE_TIME_STAMP);
    }
    const Nodes &inputs() const { return layout::field_of<Nodes>(this, layout::NODE_INPUTS); }

    // If so, CNTK lends the value's matrix to another node once the forward pass has used it.
    bool has_a_passing_value() const
    {
        return Globals::m_enableShareNodeValueMatrices && flag(layout::NODE_MAY_LEND_VALUE) &&
               !flag(layout::NODE_BACKWARD_NEEDS_VALUE);
    }

    void forward(size_t step) { call<const FrameRange &>(layout::FORWARD_METHOD, range_of(step)); }

    // It gives gradients only to the inputs that are in a loop too.
    void backward(size_t step)
    {
        call<const FrameRange &>(layout::BACKWARD_METHOD, range_of(step), true, false);
    }
};

struct ComputationNetwork {
    struct SEQTraversalFlowControlNode : ComputationNodeBase {
        void ForwardProp(const FrameRange &unused);
        void Backprop(const FrameRange &unused, bool in_this_loop, bool in_outer_loop);

        const Nodes &nodes() const { return layout::field_of<Nodes>(this, layout::LOOP_NODES); }
        bool goes_backwards() const
        {
            return layout::field_of<int>(this, layout::LOOP_DIRECTION) < 0;
        }
    };

    static void BumpEvalTimeStamp(const Nodes &nodes); // which marks them as up to date

    // Acts on each node that the roots need. A recurrence counts as one.
    template <class Roots>
    void TravserseInSortedGlobalEvalOrder(const Roots &roots, const Action &action);
};

using Recurrence = ComputationNetwork::SEQTraversalFlowControlNode;

} // namespace Microsoft::MSR::CNTK

namespace CNTK {

bool GetCheckedMode();

namespace Internal {
int GetComputationNetworkTraceLevel();
}

} // namespace CNTK

// Tells whether the test holds for a node or, if that is a recurrence, for one of its own.
template <class Test> bool any_within(const NodePtr &node, Test test)
{
    if (!node->is_a("SEQTraversal"))
        return test(*node);
    const Nodes &inner = static_cast<Recurrence &>(*node).nodes();
    return std::any_of(inner.begin(), inner.end(),
                       [&](const NodePtr &each) { return test(*each); });
}

// Does the work for a node or, if that is a recurrence, for each of its own.
template <class Work> void each_within(const NodePtr &node, Work work)
{
    any_within(node, [&](ComputationNodeBase &each) {
        work(each);
        return false;
    });
}
