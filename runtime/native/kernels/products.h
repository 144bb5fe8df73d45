// Matrix products, by whichever BLAS is loaded. All matrices are stored column by column.
#pragma once
#include <cstddef>

extern "C" {
void cblas_sgemm(int order, int a_form, int b_form, int rows, int columns, int inner, float alpha,
                 const float *a, int a_step, const float *b, int b_step, float beta, float *out,
                 int out_step);
void cblas_dgemm(int order, int a_form, int b_form, int rows, int columns, int inner, double alpha,
                 const double *a, int a_step, const double *b, int b_step, double beta, double *out,
                 int out_step);
}

namespace kernels {

enum Blas { BY_COLUMN = 102, PLAIN = 111, TRANSPOSED = 112 };

template <class T> struct Factor {
    const T *numbers;
    ptrdiff_t column_step;
    Blas form = PLAIN;

    Factor transposed() const { return {numbers, column_step, TRANSPOSED}; }
};

template <class T> struct Product {
    T *numbers;
    ptrdiff_t rows;
    ptrdiff_t columns;
    ptrdiff_t column_step = rows;
};

// The product becomes a times b, which meet along `inner` numbers, or has that added.
template <class T>
void multiply(Factor<T> a, Factor<T> b, ptrdiff_t inner, Product<T> out, bool adds)
{
    auto call = [&](auto gemm) {
        gemm(BY_COLUMN, a.form, b.form, out.rows, out.columns, inner, 1, a.numbers, a.column_step,
             b.numbers, b.column_step, adds ? 1 : 0, out.numbers, out.column_step);
    };
    if constexpr (sizeof(T) == sizeof(float))
        call(cblas_sgemm);
    else
        call(cblas_dgemm);
}

} // namespace kernels
