// A parameter that the loss does not use has no matrix for its gradient, and CNTK reads that anyway.
#include "nodes.h"

#define FETCH                                                                                      \
    "_ZN4CNTK17CompositeFunction23GetNodeOutputOrGradientENS_8VariableERSt10shared_ptrINS_5ValueEE" \
    "RS2_IN9Microsoft3MSR4CNTK19ComputationNodeBaseEEb"

#pragma GCC visibility push(default)
int type_of(const void *variable) __asm__("_ZNK4CNTK8Variable11GetDataTypeEv");
void fetch(const void *variable, void *value, const std::shared_ptr<void> &node, bool is_gradient) __asm__(FETCH);
#pragma GCC visibility pop

// Where no user of the node has set its gradient, the matrix is missing, or holds an earlier step's.
template <class T> static void give_zeros(const Node<T> &node)
{
    if (node.overwriter())
        return;
    auto zeros = std::make_shared<Like<T>>(node.value());
    zeros->SetValue(0);
    if (!node.gradients_owner())
        node.gradients_owner() = zeros;
    else if (node.gradient().GetMatrixType() == DENSE)
        node.gradient().Resize(zeros->GetNumRows(), zeros->GetNumCols()), node.gradient().SetValue(0);
}

void fetch(const void *variable, void *value, const std::shared_ptr<void> &node, bool is_gradient)
{
    constexpr int FLOAT = 1, DOUBLE = 2;
    if (is_gradient && type_of(variable) == FLOAT)
        give_zeros(*(Node<float> *)node.get());
    if (is_gradient && type_of(variable) == DOUBLE)
        give_zeros(*(Node<double> *)node.get());
    cntks<&fetch>()(variable, value, node, is_gradient);
}
