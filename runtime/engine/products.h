// Matrix products by the MKL that CNTK has loaded. All matrices are stored column by column.
#pragma once

#define GEMM(T) int, int, int, int, int, int, T, const T *, int, const T *, int, T, T *, int
#pragma GCC visibility push(default)
extern "C" void cblas_sgemm(GEMM(float));
extern "C" void cblas_dgemm(GEMM(double));
#pragma GCC visibility pop

template <class T> struct Factor {
    const T *numbers;
    long column_step;
    bool is_transposed = false;

    Factor transposed() const { return {numbers, column_step, true}; }
};

// out (rows x columns) becomes a times b, which meet along `inner` numbers, or has that added.
template <class T>
void multiply(long rows, long columns, long inner, Factor<T> a, Factor<T> b, bool adds, T *out, long column_step)
{
    constexpr int BY_COLUMN = 102, PLAIN = 111;
    auto call = [&](auto gemm) {
        gemm(BY_COLUMN, PLAIN + a.is_transposed, PLAIN + b.is_transposed, rows, columns, inner, 1, a.numbers,
             a.column_step, b.numbers, b.column_step, adds, out, column_step);
    };
    if constexpr (sizeof(T) == sizeof(float))
        call(cblas_sgemm);
    else
        call(cblas_dgemm);
}
