// random_sample draws until it has enough classes, even if it never can.
#include "abi/nodes.h"
#include "takeovers/support.h"
#include <limits>
#include <numeric>

namespace {

constexpr double MOST_TRIES = 1e9; // for one class, which would take a minute

template <class T> void require_enough_weight(const RandomSampleNodeBase<T> &node)
{
    const Matrix<T> &given = node.input(0).value();
    OnHost<T> on_host(given);
    std::vector<double> weights(on_host.data(), on_host.data() + given.GetNumRows());
    double total = std::accumulate(weights.begin(), weights.end(), 0.0);
    if (!(total > 0) || total > std::numeric_limits<double>::max())
        refuse(node.name(), "the weights to sample by add up to %g", total);
    if (node.may_repeat() || node.count() > weights.size())
        return;
    // At worst, the last class must come from what the heaviest ones leave.
    auto last = weights.begin() + static_cast<ptrdiff_t>(node.count()) - 1;
    std::nth_element(weights.begin(), last, weights.end(), std::greater<>());
    if (std::accumulate(last, weights.end(), 0.0) * MOST_TRIES < total) {
        refuse(node.name(),
               "%zu classes cannot be drawn without duplicates, since fewer have any weight to "
               "speak of",
               node.count());
    }
}

} // namespace

namespace Microsoft::MSR::CNTK {

template <class T> void RandomSampleNodeBase<T>::UpdateWeightsPrefixSum()
{
    cntks<&RandomSampleNodeBase::UpdateWeightsPrefixSum>(this);
    require_enough_weight(*this);
}

template struct RandomSampleNodeBase<float>;
template struct RandomSampleNodeBase<double>;

} // namespace Microsoft::MSR::CNTK
