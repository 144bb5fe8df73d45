// To learn what a node does at a step of a recurrence, linux/node_tasks.cpp has it rehearse that
// step. The operations on floats that it then asks for are noted, and not carried out.
#pragma once
#include "kernels/products.h"
#include "kernels/tensors.h"

struct Rehearsal {
    virtual void note(const kernels::Operation &operation) = 0; // it may have no loop
    virtual void note(kernels::Factor<float> a, kernels::Factor<float> b, ptrdiff_t inner,
                      kernels::Product<float> out, kernels::Blend blend) = 0;
    virtual void note_zeroing(float *numbers, ptrdiff_t count) = 0;

protected:
    ~Rehearsal() = default;
};

inline thread_local Rehearsal *rehearsal = nullptr;
