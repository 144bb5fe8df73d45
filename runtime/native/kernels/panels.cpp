// The Makefile lets the compiler fuse this file's products with their sums.
#include "kernels/panels.h"
#include "kernels/instructions.h"
#include "kernels/threads.h"

namespace kernels {
namespace {

constexpr ptrdiff_t HEIGHT = Panels::HEIGHT;
constexpr size_t CACHE_LINE = 64;

template <int WIDTH> using Vector [[gnu::vector_size(WIDTH * sizeof(float))]] = float;

// Some rows of a panel, and some columns to multiply them by.
struct Part {
    const float *panel;
    ptrdiff_t rows;
    ptrdiff_t inner;
    const float *x;
    float *y;
    ptrdiff_t y_step;
    bool adds;
};

template <int WIDTH> void store(const Vector<WIDTH> &sum, float *y, ptrdiff_t rows, bool adds)
{
    if (rows >= WIDTH) {
        Vector<WIDTH> result = {};
        if (adds)
            std::memcpy(&result, y, sizeof result);
        result += sum;
        std::memcpy(y, &result, sizeof result);
        return;
    }
    float results[WIDTH];
    std::memcpy(results, &sum, sizeof sum);
    for (ptrdiff_t i = 0; i < rows; i++)
        y[i] = (adds ? y[i] : 0) + results[i];
}

// The sums of that many vectors and columns stay in the processor's registers. Only the last
// vector can reach beyond the rows.
template <int WIDTH, int VECTORS, int COLUMNS> void multiply_tile(const Part &part)
{
    Vector<WIDTH> sums[COLUMNS][VECTORS] = {};
    for (ptrdiff_t k = 0; k < part.inner; k++) {
        Vector<WIDTH> weights[VECTORS];
#pragma GCC unroll 3
        for (ptrdiff_t i = 0; i < VECTORS; i++)
            std::memcpy(&weights[i], part.panel + k * HEIGHT + i * WIDTH, sizeof weights[i]);
#pragma GCC unroll 8
        for (ptrdiff_t column = 0; column < COLUMNS; column++) {
#pragma GCC unroll 3
            for (ptrdiff_t i = 0; i < VECTORS; i++)
                sums[column][i] += weights[i] * part.x[column * part.inner + k];
        }
    }
#pragma GCC unroll 8
    for (ptrdiff_t column = 0; column < COLUMNS; column++) {
#pragma GCC unroll 3
        for (ptrdiff_t i = 0; i < VECTORS; i++) {
            ptrdiff_t rows = i + 1 < VECTORS ? WIDTH : part.rows - i * WIDTH;
            store<WIDTH>(sums[column][i], part.y + column * part.y_step + i * WIDTH, rows,
                         part.adds);
        }
    }
}

// Takes that many columns at a time, and then fewer.
template <int WIDTH, int VECTORS, int COLUMNS> void multiply_columns(Part part, ptrdiff_t columns)
{
    for (; columns >= COLUMNS; columns -= COLUMNS) {
        multiply_tile<WIDTH, VECTORS, COLUMNS>(part);
        part.x += COLUMNS * part.inner;
        part.y += COLUMNS * part.y_step;
    }
    if constexpr (COLUMNS > 1)
        multiply_columns<WIDTH, VECTORS, COLUMNS / 2>(part, columns);
}

template <int WIDTH, int COLUMNS> void multiply_rows(Part part, ptrdiff_t columns)
{
    constexpr ptrdiff_t AT_A_TIME = ptrdiff_t{3} * WIDTH;
    for (; part.rows > 0; part.rows -= AT_A_TIME) {
        if (part.rows <= WIDTH)
            return multiply_columns<WIDTH, 1, COLUMNS>(part, columns);
        if (part.rows <= ptrdiff_t{2} * WIDTH)
            return multiply_columns<WIDTH, 2, COLUMNS>(part, columns);
        multiply_columns<WIDTH, 3, COLUMNS>(part, columns);
        if (part.rows <= AT_A_TIME)
            return;
        part.panel += AT_A_TIME;
        part.y += AT_A_TIME;
    }
}

} // namespace

Panels::Panels(Factor<float> matrix, ptrdiff_t rows, ptrdiff_t inner) : rows(rows), inner(inner)
{
    size_t bytes = count() * HEIGHT * inner * sizeof(float);
    size_t room = bytes + CACHE_LINE;
    storage.reset(new float[room / sizeof(float)]);
    void *start = storage.get();
    numbers = static_cast<float *>(std::align(CACHE_LINE, bytes, start, room));

    side_by_side(count(), rows * inner, [&](ptrdiff_t panel) {
        ptrdiff_t first = panel * HEIGHT;
        ptrdiff_t height = std::min(HEIGHT, rows - first);
        vectorised([=, out = numbers + first * inner, step = matrix.column_step] {
            if (height < HEIGHT)
                std::fill_n(out, HEIGHT * inner, 0.F);
            for (ptrdiff_t k = 0; k < inner; k++) {
                float *column = out + k * HEIGHT;
                const float *from = matrix.numbers;
                if (matrix.form == PLAIN)
                    each(height, [=](ptrdiff_t i) { column[i] = from[k * step + first + i]; });
                else
                    each(height, [=](ptrdiff_t i) { column[i] = from[(first + i) * step + k]; });
            }
        });
    });
}

void Panels::multiply(ptrdiff_t panel, const float *x, ptrdiff_t columns, float *y, bool adds) const
{
    ptrdiff_t first = panel * HEIGHT;
    ptrdiff_t height = std::min(HEIGHT, rows - first);
    Part part{numbers + first * inner, height, inner, x, y + first, rows, adds};
    switch (instructions()) {
    case Instructions::AVX512: return with_avx512([=] { multiply_rows<16, 8>(part, columns); });
    case Instructions::AVX2: return with_avx2([=] { multiply_rows<8, 4>(part, columns); });
    default: return with_any_processor([=] { multiply_rows<4, 1>(part, columns); });
    }
}

} // namespace kernels
