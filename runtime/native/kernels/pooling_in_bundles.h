// A Pooler's way for many small planes of floats.
#pragma once
#include "kernels/pooling.h"

namespace kernels {

bool suits_bundles(const Windows &windows, ptrdiff_t batch);
void forward_in_bundles(const Pooler<float> &pooler, ptrdiff_t batch, const float *x, float *y);
void backward_in_bundles(const Pooler<float> &pooler, ptrdiff_t batch, const float *y,
                         const float *dy, const float *x, float *dx, bool adds);

} // namespace kernels
