// lambda_rank and ndcg_at_1. CNTK takes each query's documents to be sorted by their gain, loses
// its place among the pairs at a tie, and leaves out the gradient that comes from above.
#include "kernels/ranking.h"
#include "abi/nodes.h"
#include "takeovers/support.h"

namespace {

enum Operand { GAINS, SCORES, GROUPS };

// A query is a run of samples with the same group.
struct Ranking {
    std::vector<kernels::Query> queries;
    std::vector<size_t> columns; // of all the documents, in that order
};

std::vector<size_t> columns_in_order(const MBLayout &sequences)
{
    std::vector<size_t> columns;
    for (const MBLayout::Sequence &each : sequences.without_gaps()) {
        ptrdiff_t end = std::min<ptrdiff_t>(each.end, static_cast<ptrdiff_t>(sequences.steps));
        for (ptrdiff_t step = std::max<ptrdiff_t>(each.begin, 0); step < end; step++)
            columns.push_back(sequences.column_of(each.lane, step));
    }
    return columns;
}

template <class T> Ranking ranking_of(const ComputationNode<T> &node)
{
    const MBLayout *sequences = node.input(GAINS).sequences();
    for (const auto &operand : node.inputs()) {
        if (!sequences || count_of(operand->value()) != sequences->steps * sequences->lanes)
            refuse(node.name(),
                   "a ranking needs one score, one gain and one group for each sample");
    }
    OnHost<T> gains(node.input(GAINS).value());
    OnHost<T> scores(node.input(SCORES).value());
    OnHost<T> groups(node.input(GROUPS).value());
    Ranking ranking{{}, columns_in_order(*sequences)};
    for (size_t i = 0; i < ranking.columns.size(); i++) {
        size_t column = ranking.columns[i];
        if (i == 0 || groups[column] != groups[ranking.columns[i - 1]])
            ranking.queries.emplace_back();
        ranking.queries.back().push_back({gains[column], scores[column]});
    }
    return ranking;
}

// The value is a percentage, times the number of samples by which a trainer then divides it.
template <class T> void measure(const ComputationNode<T> &node, size_t places, bool is_loss)
{
    Ranking ranking = ranking_of(node);
    double mean = 0;
    for (const kernels::Query &query : ranking.queries)
        mean += kernels::ndcg(query, places) / static_cast<double>(ranking.queries.size());
    double percentage = 100 * (is_loss ? 1 - mean : mean);
    node.value().SetValue(static_cast<T>(percentage * static_cast<double>(ranking.columns.size())));
}

} // namespace

namespace Microsoft::MSR::CNTK {

template <class T> void NDCG1EvalNode<T>::ForwardPropNonLooping() { measure(*this, 1, false); }

template <class T> void LambdaRankNode<T>::ForwardPropNonLooping()
{
    measure(*this, SIZE_MAX, true);
}

template <class T> void LambdaRankNode<T>::BackpropToNonLooping(size_t input)
{
    if (input != SCORES)
        return;
    Ranking ranking = ranking_of(*this);
    Matrix<T> &gradient = *this->input(SCORES).gradient();
    std::vector<T> numbers(count_of(gradient));
    auto column = ranking.columns.begin();
    for (const kernels::Query &query : ranking.queries) {
        for (double lambda : kernels::lambdas(query))
            numbers[*column++] = static_cast<T>(lambda);
    }
    Matrix<T>::ScaleAndAdd(OnHost<T>(*this->gradient())[0], Like<T>(gradient, numbers), gradient);
}

template struct LambdaRankNode<float>;
template struct LambdaRankNode<double>;
template struct NDCG1EvalNode<float>;
template struct NDCG1EvalNode<double>;

} // namespace Microsoft::MSR::CNTK
