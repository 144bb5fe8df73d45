// The gradient of pow's exponent reads the node's result. The node does not say so, and CNTK then
// lends that matrix to another node.
#include "nodes.h"

#pragma GCC visibility push(default)
namespace Microsoft::MSR::CNTK {
template <class T> struct BinaryElementWiseNode {
    const void *const *methods;
    bool OutputUsedInComputingInputNodesGradients() const;
};
} // namespace Microsoft::MSR::CNTK
// A table of methods starts with two other entries.
extern const void *const pow_of_floats[] __asm__("_ZTVN9Microsoft3MSR4CNTK7PowNodeIfEE");
extern const void *const pow_of_doubles[] __asm__("_ZTVN9Microsoft3MSR4CNTK7PowNodeIdEE");
#pragma GCC visibility pop

template <class T> bool BinaryElementWiseNode<T>::OutputUsedInComputingInputNodesGradients() const
{
    return methods == pow_of_floats + 2 || methods == pow_of_doubles + 2 ||
           (this->*cntks<&BinaryElementWiseNode::OutputUsedInComputingInputNodesGradients>())();
}

#define EMIT(T) template struct Microsoft::MSR::CNTK::BinaryElementWiseNode<T>;
FOR_BOTH_TYPES(EMIT)
