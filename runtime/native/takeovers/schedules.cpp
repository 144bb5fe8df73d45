// A schedule moves on by its learner's counts. CNTK's learners stop counting when the rate is 0,
// and so never reach a later rate. A user's own learner does not count at all.
#include "abi/learners.h"
#include "takeovers/support.h"

using CNTK::Learner;

namespace {

using Schedule = CNTK::TrainingParameterSchedule<double>;

// The next look at this schedule is the one that would end the step.
thread_local const Schedule *pausing = nullptr;

bool only_pauses(const Schedule &rates, const Learner::Counts &counts)
{
    size_t count = rates.epoch_size == 0 ? counts.sweeps : counts.samples;
    auto present = rates.values.upper_bound(count);
    return present != rates.values.end() && present->second == 0 &&
           std::any_of(present, rates.values.end(), [](auto later) { return later.second != 0; });
}

void count_step(Learner &learner, size_t samples, bool ends_a_sweep)
{
    learner.counts().samples += samples;
    learner.counts().minibatches += 1;
    learner.counts().sweeps += ends_a_sweep ? 1 : 0;
}

} // namespace

// python/learners.py calls these for a UserLearner.
extern "C" {

void cntk_env_count_step(const theirs::shared_ptr<Learner> *learner, size_t samples,
                         bool ends_a_sweep)
{
    count_step(**learner, samples, ends_a_sweep);
}

void cntk_env_set_counts(const theirs::shared_ptr<Learner> *learner, const Learner::Counts *counts)
{
    (*learner)->counts() = *counts;
}

} // extern "C"

namespace CNTK {

void LearnerBase::ReportTrainingParameterValue(const Schedule &schedule,
                                               const theirs::wstring &name) const
{
    cntks<&LearnerBase::ReportTrainingParameterValue>(this, schedule, name);
    if (&schedule == &rates() && only_pauses(schedule, counts()))
        pausing = &schedule;
}

template <class T> const T &TrainingParameterSchedule<T>::operator[](size_t count) const
{
    static constexpr T NOT_ZERO = 1;
    if (std::exchange(pausing, nullptr) == this)
        return NOT_ZERO;
    return cntks < &TrainingParameterSchedule::operator[]>(this, count);
}

template struct TrainingParameterSchedule<double>;

// A trainer's counts are its first learner's, which must go on for as long as any other learns.
bool Learners::Update(Gradients &gradients, size_t samples, bool ends_a_sweep)
{
    Learner &first = *list().front();
    size_t before = first.counts().minibatches;
    bool goes_on = cntks<&Learners::Update>(this, gradients, samples, ends_a_sweep);
    if (goes_on && first.counts().minibatches == before)
        count_step(first, samples, ends_a_sweep);
    return goes_on;
}

} // namespace CNTK
