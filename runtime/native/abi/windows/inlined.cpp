// Functions that we call, and of which Microsoft's compiler has left no copy of their own.
#include "abi/nodes.h"

namespace Microsoft::MSR::CNTK {

template <class T> Matrix<T> ComputationNode<T>::ValueFor(const FrameRange &steps)
{
    return DataFor(value(), steps);
}

template <class T> Matrix<T> ComputationNode<T>::GradientFor(const FrameRange &steps)
{
    return DataFor(*gradient(), steps);
}

template Matrix<float> ComputationNode<float>::ValueFor(const FrameRange &);
template Matrix<float> ComputationNode<float>::GradientFor(const FrameRange &);
template Matrix<double> ComputationNode<double>::ValueFor(const FrameRange &);
template Matrix<double> ComputationNode<double>::GradientFor(const FrameRange &);

} // namespace Microsoft::MSR::CNTK
