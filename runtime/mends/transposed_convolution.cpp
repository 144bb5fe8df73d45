// A transposed convolution leaves dilation out of its shape.
#include "../engine/convolution.h"
#include "nodes.h"

static thread_local const TensorShape *nodes_dilation; // it passes none

TensorShape ConvolveGeometry::ComputeInputShape(SHAPE_PARAMETERS)
{
    const TensorShape &used = nodes_dilation ? *nodes_dilation : dilation;
    TensorShape spans = kernel;
    for (size_t i = 0; i < kernel.rank() && (used.rank() == 1 || i < used.rank()); i++)
        spans.sizes.of[i] = (kernel.along(i) - 1) * used.along(i) + 1;
    return cntks<&ComputeInputShape>()(shape, spans, maps, stride, is_shared, is_padded, lower, upper, dilation, GROUPS rounds_up, is_free, is_final);
}

TensorShape ConvolveGeometry::ComputeOutputShape(SHAPE_PARAMETERS)
{
    return cntks<&ComputeOutputShape>()(shape, kernel, maps, stride, is_shared, is_padded, lower, upper,
                                        nodes_dilation ? *nodes_dilation : dilation, GROUPS rounds_up, is_free, is_final);
}

template <class T> void ConvolutionNode<T>::Validate(bool is_final)
{
    Meanwhile told(nodes_dilation, this->is_transposed() ? &this->dilation() : nullptr);
    (this->*cntks<&ConvolutionNode::Validate>())(is_final);
}

#define EMIT(T) template void ConvolutionNode<T>::Validate(bool);
FOR_BOTH_TYPES(EMIT)
