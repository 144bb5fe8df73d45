// Lists the nodes of a forward pass before any of them runs, for those that need to see them all.
#include "takeovers/linux/passes.h"
#include "takeovers/support.h"

size_t numbers_in(const Nodes &nodes)
{
    size_t numbers = 0;
    for (const NodePtr &outer : nodes) {
        each_within(outer, [&](ComputationNodeBase &node) {
            const MBLayout *sequences = node.of_floats().sequences();
            size_t columns = sequences ? sequences->steps * sequences->lanes : 1;
            numbers += count_of(node.of_floats().shape().sizes) * columns;
        });
    }
    return numbers;
}

namespace Microsoft::MSR::CNTK {

// The forward pass is told from the other traversals by the function that its action comes from.
template <>
void ComputationNetwork::TravserseInSortedGlobalEvalOrder(const Nodes &roots, const Action &action)
{
    constexpr auto THIS_ONE = &ComputationNetwork::TravserseInSortedGlobalEvalOrder<Nodes>;
    if (!std::strstr(action.target_type().name(), "11ForwardProp"))
        return cntks<THIS_ONE>(this, roots, action);
    Nodes nodes;
    cntks<THIS_ONE>(this, roots, [&](const NodePtr &node) { nodes.push_back(node); });
    Meanwhile<const Nodes *> told(nodes_of_the_pass, &nodes);
    offer_for_repetition(nodes, action);
    run_sharing_the_gil(nodes, action);
}

} // namespace Microsoft::MSR::CNTK
