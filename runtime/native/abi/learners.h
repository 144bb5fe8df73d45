// Learners and their schedules, for one process and for several workers.
#pragma once
#include "abi/library.h"

namespace CNTK {

class NDArrayView;
class Parameter : public Variable {};

} // namespace CNTK

// It is here for the sake of the names. We only walk through such maps, and never look a key up.
template <> struct std::hash<CNTK::Parameter> {
    size_t operator()(const CNTK::Parameter &parameter) const;
};

namespace CNTK {

using Gradient = theirs::shared_ptr<NDArrayView>;
using Gradients = theirs::unordered_map<Parameter, Gradient>;

template <class T> struct TrainingParameterSchedule {
    const void *methods;
    theirs::map<size_t, T> values; // each holds until the count that is its key; the last for ever
    size_t minibatch_size;
    size_t epoch_size; // 0 if the counts are of sweeps, and not of samples

    const T &operator[](size_t count) const;
};

struct Learner {
    struct Counts {
        size_t samples;
        size_t minibatches;
        size_t sweeps;
    };

    Counts &counts() const { return layout::field_of<Counts>(this, layout::LEARNER_COUNTS); }

    const TrainingParameterSchedule<double> &rates() const
    {
        return layout::field_of<TrainingParameterSchedule<double>>(this, layout::LEARNER_RATES);
    }
};

struct LearnerBase : Learner {
    // A step starts by reporting its rate. Then it looks the rate up again, and ends if that is 0.
    void ReportTrainingParameterValue(const TrainingParameterSchedule<double> &schedule,
                                      const theirs::wstring &name) const;
};

// All of one trainer's.
struct Learners {
    bool Update(Gradients &gradients, size_t samples, bool ends_a_sweep);

    const theirs::vector<theirs::shared_ptr<Learner>> &list() const
    {
        return layout::field_of<theirs::vector<theirs::shared_ptr<Learner>>>(this,
                                                                             layout::LEARNERS_LIST);
    }
};

struct DistributedLearnerBase : Learner {
    // It lists the gradients that the workers then add up, with dense copies for the sparse ones.
    void ConvertToOrdered(const Gradients &gradients,
                          theirs::vector<std::pair<Parameter, Gradient>> &listed,
                          Gradients *as_a_map);
};

struct BlockMomentumDistributedLearner : Learner {
    enum class Action { WAIT, AGGREGATE, SUMMARIZE, SAVE, END };

    // Each worker says what it wants next, and is told what to do. The count of samples becomes the
    // sum of all the workers' own.
    Action SynchronizeAction(Action wanted);
    void AggregateImpl(theirs::vector<theirs::shared_ptr<NDArrayView>> &weights);
    template <class T> // it is the part of AggregateImpl that changes the weights
    void SynchronizeModel(const theirs::vector<theirs::shared_ptr<NDArrayView>> &weights);
    void GetParameterValues(const theirs::vector<Parameter> &parameters,
                            theirs::vector<theirs::shared_ptr<NDArrayView>> &weights);

    const theirs::vector<Parameter> &parameters() const
    {
        return layout::field_of<theirs::vector<Parameter>>(this, layout::LEARNER_PARAMETERS);
    }

    size_t &own_samples()
    {
        return layout::field_of<size_t>(this, layout::BLOCK_MOMENTUM_OWN_SAMPLES);
    }

    size_t &samples_in_block()
    {
        return layout::field_of<size_t>(this, layout::BLOCK_MOMENTUM_SAMPLES_IN_BLOCK);
    }
};

} // namespace CNTK
