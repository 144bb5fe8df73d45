// The distributed learners must leave every worker with the same weights.
#include "abi/learners.h"
#include "takeovers/support.h"

namespace {

using BlockMomentum = CNTK::BlockMomentumDistributedLearner;
using Action = BlockMomentum::Action;
using Weights = theirs::vector<theirs::shared_ptr<CNTK::NDArrayView>>;

// Every worker must call it. CNTK's own exchange does the adding.
size_t sum_over_workers(BlockMomentum &learner, size_t number)
{
    Meanwhile sent(learner.own_samples(), number);
    Meanwhile<size_t> received(learner.counts().samples, 0);
    learner.SynchronizeAction(Action::AGGREGATE);
    return learner.counts().samples;
}

// The block's momentum depends on its length, for which each worker would take its own samples.
// Tells whether it has any: an empty block would move the weights by all of the earlier momentum.
bool agree_on_the_length(BlockMomentum &learner)
{
    size_t samples = sum_over_workers(learner, learner.samples_in_block());
    if (samples == 0)
        return false;
    size_t workers = sum_over_workers(learner, 1);
    learner.samples_in_block() = (samples + workers - 1) / workers;
    return true;
}

} // namespace

// Waits for all the workers, as a checkpoint does, and meanwhile joins in the ends of their blocks.
// Then all have the same count of samples. python/workers.py calls it.
extern "C" bool cntk_env_meet(const theirs::shared_ptr<BlockMomentum> *given)
try {
    BlockMomentum &learner = **given;
    Weights weights;
    learner.GetParameterValues(learner.parameters(), weights);
    for (Action next = Action::WAIT; next != Action::SAVE;) {
        next = learner.SynchronizeAction(Action::SAVE);
        if (next == Action::AGGREGATE)
            learner.AggregateImpl(weights);
    }
    return true;
} catch (const std::exception &) { // no exception may pass through Python
    return false;
}

namespace CNTK {

#if RELEASE == 251 // whose compiler has put SynchronizeModel<float> into its caller
void BlockMomentumDistributedLearner::AggregateImpl(Weights &weights)
{
    if (agree_on_the_length(*this))
        cntks<&BlockMomentumDistributedLearner::AggregateImpl>(this, weights);
}
#else
template <class T> void BlockMomentumDistributedLearner::SynchronizeModel(const Weights &weights)
{
    if (agree_on_the_length(*this))
        cntks<&BlockMomentumDistributedLearner::SynchronizeModel<T>>(this, weights);
}

template void BlockMomentum::SynchronizeModel<float>(const Weights &);
template void BlockMomentum::SynchronizeModel<double>(const Weights &);
template void BlockMomentum::SynchronizeModel<half>(const Weights &);
#endif

// The quantized learner asks for no map, and would then step by its own sparse gradients.
void DistributedLearnerBase::ConvertToOrdered(
    const Gradients &gradients, theirs::vector<std::pair<Parameter, Gradient>> &listed,
    Gradients *as_a_map)
{
    cntks<&DistributedLearnerBase::ConvertToOrdered>(this, gradients, listed, as_a_map);
    if (as_a_map)
        return;
    for (auto &entry : const_cast<Gradients &>(gradients)) {
        auto is_its = [&](const auto &pair) { return pair.first == entry.first; };
        entry.second = std::find_if(listed.begin(), listed.end(), is_its)->second;
    }
}

} // namespace CNTK
