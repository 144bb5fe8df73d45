// LambdaRank, against what swapping two documents does to the NDCG.
#include "checking.h"
#include "kernels/ranking.h"
#include <cmath>

using namespace kernels;

namespace {

void two_documents()
{
    Query query{{1, 5}, {3, 4}};
    double second = 1 / std::log2(3);
    require_close("the NDCG", {ndcg(query, 2), ndcg(query, 1)},
                  {(1 + 3 * second) / (3 + second), 1.0 / 3}, 1e-12);
    require("a query with no gain", ndcg({{0, 1}, {0, NAN}}, 2) == 0);
}

void swapping()
{
    Query query;
    for (double gain : few_values(integer(1, 12)))
        query.push_back(
            {std::fabs(gain), numbers(1)[0] + 1e-9 * static_cast<double>(query.size())});
    std::vector<double> right(query.size());
    for (size_t i = 0; i < query.size(); i++) {
        for (size_t j = 0; j < query.size(); j++) {
            Query swapped = query;
            std::swap(swapped[i].score, swapped[j].score);
            double change = std::fabs(ndcg(swapped, query.size()) - ndcg(query, query.size()));
            double pull = query[i].gain > query[j].gain ? change : 0;
            pull /= 1 + std::exp(query[i].score - query[j].score);
            right[i] -= pull;
            right[j] += pull;
        }
    }
    require_close("the lambdas", lambdas(query), right, 1e-9);
}

const Test TESTS[] = {{"two documents", two_documents, 1}, {"swapping", swapping, 40}};

} // namespace
