/* cuDNN 7, apart from handles, convolutions and recurrent networks. */
#include "cudnn_bridge.h"

typedef const void *In;
typedef void *Out;

size_t cudnnGetVersion(void)
{
    __typeof__(cudnnGetVersion) *version = CURRENT(cudnnGetVersion);
    return version ? version() : 0;
}

const char *cudnnGetErrorString(STATUS status)
{
    if (status == TOO_MANY_STEPS)
        return "cuDNN 9 takes no sequence of over 65,535 steps; split it, or use the CPU";
    __typeof__(cudnnGetErrorString) *describe = CURRENT(cudnnGetErrorString);
    return describe ? describe(status) : "cuDNN 9 cannot be loaded";
}

UNCHANGED(cudnnSetStream, Handle, cudaStream_t)

#define DESCRIPTOR(Kind)                                                \
    UNCHANGED(cudnnCreate##Kind##Descriptor, cudnn##Kind##Descriptor_t *) \
    UNCHANGED(cudnnDestroy##Kind##Descriptor, cudnn##Kind##Descriptor_t)
DESCRIPTOR(Tensor)
DESCRIPTOR(Filter)
DESCRIPTOR(Convolution)
DESCRIPTOR(Pooling)
DESCRIPTOR(Dropout)
DESCRIPTOR(ReduceTensor)

UNCHANGED(cudnnSetTensorNdDescriptor, Tensor, Type, int, const int *, const int *)
UNCHANGED(cudnnSetTensor4dDescriptorEx, Tensor, Type, int, int, int, int, int, int, int, int)
UNCHANGED(cudnnGetTensorNdDescriptor, Tensor, int, Type *, int *, int *, int *)
UNCHANGED(cudnnSetFilterNdDescriptor, Filter, Type, cudnnTensorFormat_t, int, const int *)

UNCHANGED(cudnnDropoutGetStatesSize, Handle, size_t *)
UNCHANGED(cudnnSetDropoutDescriptor, cudnnDropoutDescriptor_t, Handle, float, Out, size_t, unsigned long long)

UNCHANGED(cudnnSetPoolingNdDescriptor, cudnnPoolingDescriptor_t, cudnnPoolingMode_t, cudnnNanPropagation_t, int,
          const int *, const int *, const int *)
UNCHANGED(cudnnPoolingForward, Handle, cudnnPoolingDescriptor_t, In, Tensor, In, In, Tensor, Out)
UNCHANGED(cudnnPoolingBackward, Handle, cudnnPoolingDescriptor_t, In, Tensor, In, Tensor, In, Tensor, In, In, Tensor,
          Out)

UNCHANGED(cudnnSetReduceTensorDescriptor, cudnnReduceTensorDescriptor_t, cudnnReduceTensorOp_t, Type,
          cudnnNanPropagation_t, cudnnReduceTensorIndices_t, cudnnIndicesType_t)
UNCHANGED(cudnnGetReductionWorkspaceSize, Handle, cudnnReduceTensorDescriptor_t, Tensor, Tensor, size_t *)
UNCHANGED(cudnnReduceTensor, Handle, cudnnReduceTensorDescriptor_t, Out, size_t, Out, size_t, In, Tensor, In, In,
          Tensor, Out)

UNCHANGED(cudnnBatchNormalizationForwardInference, Handle, cudnnBatchNormMode_t, In, In, Tensor, In, Tensor, Out,
          Tensor, In, In, In, In, double)

/* The persistent mode can overflow, and only says so to a caller who asks, which CNTK does not. */
static cudnnBatchNormMode_t safe(cudnnBatchNormMode_t mode)
{
    return mode == CUDNN_BATCHNORM_SPATIAL_PERSISTENT ? CUDNN_BATCHNORM_SPATIAL : mode;
}

STATUS cudnnBatchNormalizationForwardTraining(Handle handle, cudnnBatchNormMode_t mode, In alpha, In beta, Tensor x,
                                              In x_data, Tensor y, Out y_data, Tensor statistics, In scale, In bias,
                                              double factor, Out mean, Out variance, double epsilon, Out saved_mean,
                                              Out saved_inverse)
{
    return CALL(cudnnBatchNormalizationForwardTraining, handle, safe(mode), alpha, beta, x, x_data, y, y_data,
                statistics, scale, bias, factor, mean, variance, epsilon, saved_mean, saved_inverse);
}

STATUS cudnnBatchNormalizationBackward(Handle handle, cudnnBatchNormMode_t mode, In alpha, In beta, In scale_alpha,
                                       In scale_beta, Tensor x, In x_data, Tensor dy, In dy_data, Tensor dx,
                                       Out dx_data, Tensor statistics, In scale, Out scale_gradient,
                                       Out bias_gradient, double epsilon, In saved_mean, In saved_inverse)
{
    return CALL(cudnnBatchNormalizationBackward, handle, safe(mode), alpha, beta, scale_alpha, scale_beta, x, x_data,
                dy, dy_data, dx, dx_data, statistics, scale, scale_gradient, bias_gradient, epsilon, saved_mean,
                saved_inverse);
}
