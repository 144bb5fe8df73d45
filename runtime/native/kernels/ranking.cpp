#include "kernels/ranking.h"
#include <algorithm>
#include <numeric>

namespace kernels {
namespace {

bool has_more_gain(const Document &a, const Document &b) { return a.gain > b.gain; }

// A tie goes against the model, and a score that is no number comes last.
bool is_ranked_higher(const Document &a, const Document &b)
{
    if (__builtin_isnan(a.score) != __builtin_isnan(b.score))
        return __builtin_isnan(b.score);
    return a.score > b.score || (!(a.score < b.score) && a.gain < b.gain);
}

// Gives each document's discount when they stand in that order, or 0 after that many places.
std::vector<double> discounts_by(bool (*precedes)(const Document &, const Document &),
                                 const Query &query, size_t places)
{
    std::vector<size_t> order(query.size());
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(),
                     [&](size_t i, size_t j) { return precedes(query[i], query[j]); });
    std::vector<double> discounts(query.size());
    for (size_t place = 0; place < std::min(places, query.size()); place++)
        discounts[order[place]] = 1 / __builtin_log(2 + static_cast<double>(place));
    return discounts;
}

double discounted_gain(const Query &query, const std::vector<double> &discounts)
{
    double sum = 0;
    for (size_t i = 0; i < query.size(); i++)
        sum += query[i].gain * discounts[i];
    return sum;
}

double best_gain(const Query &query, size_t places)
{
    return discounted_gain(query, discounts_by(has_more_gain, query, places));
}

} // namespace

double ndcg(const Query &query, size_t places)
{
    double best = best_gain(query, places);
    return best == 0 ? 0
                     : discounted_gain(query, discounts_by(is_ranked_higher, query, places)) / best;
}

std::vector<double> lambdas(const Query &query)
{
    std::vector<double> gradients(query.size());
    std::vector<double> discounts = discounts_by(is_ranked_higher, query, query.size());
    double best = best_gain(query, query.size());
    for (size_t i = 0; i < query.size() && best != 0; i++) {
        for (size_t j = 0; j < query.size(); j++) {
            if (!has_more_gain(query[i], query[j]))
                continue;
            double change = (query[i].gain - query[j].gain) * (discounts[i] - discounts[j]) / best;
            double pull =
                __builtin_fabs(change) / (1 + __builtin_exp(query[i].score - query[j].score));
            gradients[i] -= pull;
            gradients[j] += pull;
        }
    }
    return gradients;
}

} // namespace kernels
