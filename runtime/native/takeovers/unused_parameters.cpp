// A parameter that the loss does not use has no matrix for its gradient, or has one that holds an
// earlier step's. CNTK reads that anyway.
#include "abi/library.h"
#include "takeovers/support.h"

template <class T> static void give_zeros_if_unset(const ComputationNodeBase *given)
{
    const auto &node = *reinterpret_cast<const ComputationNode<T> *>(given);
    if (node.overwriter())
        return;
    if (!node.gradient())
        node.gradient() = std::make_unique<Like<T>>(node.value());
    if (node.gradient()->GetMatrixType() == DENSE) {
        node.gradient()->Resize(node.value().GetNumRows(), node.value().GetNumCols());
        node.gradient()->SetValue(0);
    }
}

namespace CNTK {

void CompositeFunction::GetNodeOutputOrGradient(Variable variable, theirs::shared_ptr<Value> &value,
                                                theirs::shared_ptr<ComputationNodeBase> &node,
                                                bool is_gradient)
{
    if (is_gradient && variable.GetDataType() == DataType::FLOAT)
        give_zeros_if_unset<float>(node.get());
    if (is_gradient && variable.GetDataType() == DataType::DOUBLE)
        give_zeros_if_unset<double>(node.get());
    cntks<&GetNodeOutputOrGradient>(std::move(variable), value, node, is_gradient);
}

} // namespace CNTK
