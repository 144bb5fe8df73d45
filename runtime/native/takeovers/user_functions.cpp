// Inside a recurrence, a user's function runs once for each step, but its node keeps only the last
// step's state. It also runs the backward pass again for each operand, and drops the state at step
// 0, which is where a backward recurrence starts.
#include "abi/nodes.h"
#include "takeovers/support.h"

#if RELEASE > 251 // before that, CNTK refuses such a recurrence

namespace {

// They stand in the place of the node's one state, and so go when the node does.
using States = std::vector<theirs::shared_ptr<void>>;

States *states_in(const theirs::shared_ptr<void> &kept)
{
    bool is_ours = theirs::get_deleter<std::default_delete<States>>(kept) != nullptr;
    return is_ours ? static_cast<States *>(kept.get()) : nullptr;
}

} // namespace

namespace Microsoft::MSR::CNTK {

template <class T> void UserDefinedV2FunctionNode<T>::ForwardProp(const FrameRange &steps)
{
    if (steps.step == FrameRange::ALL_STEPS)
        return cntks<&UserDefinedV2FunctionNode::ForwardProp>(this, steps);
    theirs::shared_ptr<void> &kept = this->users_state();
    if (!states_in(kept))
        kept = std::make_unique<States>();
    States &states = *states_in(kept);
    states.resize(this->sequences()->steps);
    for (const auto &operand : this->inputs()) { // the user's code takes the gaps for samples
        if (operand->sequences() == this->sequences())
            operand->MaskMissingValueColumnsToZero(steps);
    }
    Meanwhile<theirs::shared_ptr<void>> for_this_step(kept, nullptr);
    cntks<&UserDefinedV2FunctionNode::ForwardProp>(this, steps);
    states[steps.step] = kept;
}

// One call gives every operand its gradient. Without a state, CNTK's code does nothing.
template <class T>
void UserDefinedV2FunctionNode<T>::BackpropTo(size_t input, const FrameRange &steps)
{
    States *states = states_in(this->users_state());
    if (!states)
        return cntks<&UserDefinedV2FunctionNode::BackpropTo>(this, input, steps);
    if (steps.step == FrameRange::ALL_STEPS)
        return;
    this->MaskMissingGradientColumnsToZero(steps);
    Meanwhile for_this_step(this->users_state(), std::exchange((*states)[steps.step], nullptr));
    cntks<&UserDefinedV2FunctionNode::BackpropTo>(this, input, steps);
}

template struct UserDefinedV2FunctionNode<float>;
template struct UserDefinedV2FunctionNode<double>;

} // namespace Microsoft::MSR::CNTK

#endif
