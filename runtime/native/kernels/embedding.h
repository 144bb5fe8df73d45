// A table times sparse columns, and the table's gradient. The sums are taken in CNTK's order.
#pragma once
#include <cstddef>
#include <vector>

namespace kernels {

// The entries of column c are those from starts[c] - starts[0] on.
struct SparseColumns {
    ptrdiff_t count;
    const int *starts;
    const int *words;
    const float *values;
};

// Each word has a column of the table, of that width.
void look_up(const float *table, ptrdiff_t width, const SparseColumns &x, float *y, bool adds);

// The gradient has a block for each word that occurs.
struct Blocks {
    std::vector<size_t> words; // in the order of their first entries
    std::vector<int> of_entry;

    explicit Blocks(const SparseColumns &x);
    void set_gradient(const float *dy, ptrdiff_t width, const SparseColumns &x,
                      float *blocks) const;
};

} // namespace kernels
