// The matrix product, plainly, so that the sanitizer sees what a kernel asks MKL to touch.
#include "kernels/products.h"

namespace {

template <class T> T entry(kernels::Factor<T> factor, long row, long column)
{
    bool is_plain = factor.form == kernels::PLAIN;
    return factor
        .numbers[is_plain ? column * factor.column_step + row : row * factor.column_step + column];
}

template <class T>
void product(kernels::Factor<T> a, kernels::Factor<T> b, long inner, T alpha, T beta,
             kernels::Product<T> out)
{
    for (long column = 0; column < out.columns; column++) {
        for (long row = 0; row < out.rows; row++) {
            double sum = 0;
            for (long i = 0; i < inner; i++)
                sum += entry(a, row, i) * entry(b, i, column);
            T &result = out.numbers[column * out.column_step + row];
            result = static_cast<T>(alpha * sum) + (beta == 0 ? 0 : beta * result);
        }
    }
}

} // namespace

void cblas_sgemm(int, int a_form, int b_form, int rows, int columns, int inner, float alpha,
                 const float *a, int a_step, const float *b, int b_step, float beta, float *out,
                 int out_step)
{
    product<float>({a, a_step, kernels::Blas(a_form)}, {b, b_step, kernels::Blas(b_form)}, inner,
                   alpha, beta, {out, rows, columns, out_step});
}

void cblas_dgemm(int, int a_form, int b_form, int rows, int columns, int inner, double alpha,
                 const double *a, int a_step, const double *b, int b_step, double beta, double *out,
                 int out_step)
{
    product<double>({a, a_step, kernels::Blas(a_form)}, {b, b_step, kernels::Blas(b_form)}, inner,
                    alpha, beta, {out, rows, columns, out_step});
}
