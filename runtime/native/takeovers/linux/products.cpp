// Products of dense matrices of floats on a CPU.
#include "takeovers/rehearsal.h"
#include "takeovers/support.h"

namespace {

kernels::Factor<float> factor_of(const Matrix<float> &matrix, bool is_transposed)
{
    return {matrix.Data(), static_cast<ptrdiff_t>(matrix.GetNumRows()),
            is_transposed ? kernels::TRANSPOSED : kernels::PLAIN};
}

} // namespace

namespace Microsoft::MSR::CNTK {

template <>
void Matrix<float>::MultiplyAndWeightedAdd(float alpha, const Matrix &a, bool transposes_a,
                                           const Matrix &b, bool transposes_b, float beta,
                                           Matrix &product,
                                           std::shared_ptr<QuantizedMultiplier<float>> quantized)
{
    if (!rehearsal) {
        return cntks<&Matrix::MultiplyAndWeightedAdd>(alpha, a, transposes_a, b, transposes_b, beta,
                                                      product, std::move(quantized));
    }
    auto inner = static_cast<ptrdiff_t>(transposes_a ? a.GetNumRows() : a.GetNumCols());
    kernels::Product<float> out{product.Data(), static_cast<ptrdiff_t>(product.GetNumRows()),
                                static_cast<ptrdiff_t>(product.GetNumCols())};
    rehearsal->note(factor_of(a, transposes_a), factor_of(b, transposes_b), inner, out,
                    {alpha, beta});
}

} // namespace Microsoft::MSR::CNTK
