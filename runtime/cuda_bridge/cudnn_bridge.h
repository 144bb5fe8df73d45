/* What the parts of cuDNN 7 share. The statuses are cuDNN 9's, which has renumbered them: CNTK only
 * tells success from failure, and asks cudnnGetErrorString for the name. */
#pragma once
#include <cudnn.h>
#define STATUS cudnnStatus_t
#define FAILED CUDNN_STATUS_SUBLIBRARY_LOADING_FAILED
#define TOO_MANY_STEPS ((STATUS)3999) /* ours, among cuDNN's numbers for what is not supported */
#include "bridge.h"

typedef cudnnHandle_t Handle;
typedef cudnnTensorDescriptor_t Tensor;
typedef cudnnFilterDescriptor_t Filter;
typedef cudnnDataType_t Type;

static inline size_t number_size(Type type)
{
    return type == CUDNN_DATA_DOUBLE ? 8 : type == CUDNN_DATA_FLOAT ? 4 : 2;
}
