// The measures of a ranking, and the gradient of LambdaRank (Burges, Ragno and Le, 2006).
#pragma once
#include <cstddef>
#include <vector>

namespace kernels {

struct Document {
    double gain;
    double score;
};

using Query = std::vector<Document>;

// The discounted gain of that many of the highest scores, as a share of the best that could be.
// It is 0 if no document has a gain.
double ndcg(const Query &query, size_t places);

// Gives the gradient for each document's score.
std::vector<double> lambdas(const Query &query);

} // namespace kernels
