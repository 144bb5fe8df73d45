// A matrix that is multiplied many times by a few columns, as a recurrence's weights are. A BLAS
// would sort its numbers anew each time, and here that is done once.
#pragma once
#include "kernels/products.h"
#include "kernels/threads.h"
#include <memory>

namespace kernels {

class Panels {
    std::unique_ptr<float[]> storage;
    float *numbers;

public:
    static constexpr ptrdiff_t HEIGHT = 48; // of a panel, whose columns lie side by side
    const ptrdiff_t rows;
    const ptrdiff_t inner;

    Panels(Factor<float> matrix, ptrdiff_t rows, ptrdiff_t inner);

    ptrdiff_t count() const { return pieces_in(rows, HEIGHT); }

    // Sets one panel's rows of the product with those columns, or adds to them. A number's bits
    // do not depend on how many columns there are.
    void multiply(ptrdiff_t panel, const float *x, ptrdiff_t columns, float *y, bool adds) const;
};

} // namespace kernels
