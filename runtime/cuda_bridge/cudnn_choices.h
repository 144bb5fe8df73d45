#pragma once
#include "cudnn_bridge.h"

/* It has no padding, so that two can be compared as bytes. */
typedef struct {
    cudnnConvolutionDescriptor_t convolution;
    size_t limit;
    int pass, sizes[CUDNN_DIM_MAX];
    cudnnMathType_t math;
} Question;

bool recall_choice(const Question *question, int *algorithm);
void remember_choice(const Question *question, int algorithm);
void forget_choices(cudnnConvolutionDescriptor_t convolution);
