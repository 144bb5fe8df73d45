// Products of matrices of floats on a CPU. For an embedding, CNTK takes one number at a time, and
// starts its threads anew for each word. MKL starts its own even for a tiny product.
#include "abi/mkl.h"
#include "kernels/embedding.h"
#include "takeovers/rehearsal.h"
#include "takeovers/support.h"

namespace {

using Floats = Matrix<float>;

class MklAloneIf {
    bool is_so;
    int before = is_so ? MKL_Set_Num_Threads_Local(1) : 0;

public:
    explicit MklAloneIf(bool is_so) : is_so(is_so) {}

    ~MklAloneIf()
    {
        if (is_so)
            MKL_Set_Num_Threads_Local(before);
    }
};

bool is_stored_as(const Floats &matrix, MatrixFormat format)
{
    return is_sparse_on_cpu(matrix) && matrix.GetFormat() == format && count_of(matrix) > 0;
}

kernels::SparseColumns columns_of(const Floats &x)
{
    const CPUSparseMatrix<float> &stored = sparse_storage_of(x);
    return {static_cast<ptrdiff_t>(x.GetNumCols()), stored.SecondaryIndexLocation(),
            stored.MajorIndexLocation(), stored.Data()};
}

bool has_shape(const Floats &matrix, size_t rows, size_t columns)
{
    return matrix.GetNumRows() == rows && matrix.GetNumCols() == columns;
}

// These two return false to leave the work to CNTK.
bool look_up(const Floats &table, const Floats &x, float beta, Floats &y)
{
    if (!is_dense_on_cpu(y) || (beta != 0 && beta != 1) || table.GetNumCols() != x.GetNumRows() ||
        !has_shape(y, table.GetNumRows(), x.GetNumCols()))
        return false;
    kernels::look_up(table.Data(), table.GetNumRows(), columns_of(x), y.Data(), beta == 1);
    return true;
}

bool set_gradient(const Floats &dy, const Floats &x, float beta, Floats &gradient)
{
    size_t width = dy.GetNumRows();
    if (!is_stored_as(gradient, BLOCKS_OF_COLUMNS) || beta != 0 ||
        dy.GetNumCols() != x.GetNumCols() || !has_shape(gradient, width, x.GetNumRows()))
        return false;
    kernels::Blocks blocks(columns_of(x));
    CPUSparseMatrix<float> &stored = sparse_storage_of(gradient);
    gradient.Reset();
    stored.RequireSizeAndAllocate(width, x.GetNumRows(), width * blocks.words.size(), true, true);
    stored.SetBlockSize(blocks.words.size());
    std::copy(blocks.words.begin(), blocks.words.end(), stored.BlockIdsLocation());
    blocks.set_gradient(dy.Data(), width, columns_of(x), stored.Data());
    return true;
}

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
    if (rehearsal) {
        auto inner = static_cast<ptrdiff_t>(transposes_a ? a.GetNumRows() : a.GetNumCols());
        kernels::Product<float> out{product.Data(), static_cast<ptrdiff_t>(product.GetNumRows()),
                                    static_cast<ptrdiff_t>(product.GetNumCols())};
        return rehearsal->note(factor_of(a, transposes_a), factor_of(b, transposes_b), inner, out,
                               {alpha, beta});
    }
    bool is_embedding = is_tuned() && is_stored_as(b, COMPRESSED_COLUMNS) && alpha == 1 &&
                        is_dense_on_cpu(a) && count_of(a) > 0 && !transposes_a;
    if (is_embedding && (transposes_b ? set_gradient : look_up)(a, b, beta, product))
        return;
    MklAloneIf tiny(is_tuned() && count_of(a) * product.GetNumCols() < 2 * kernels::WORTH_THREADS);
    cntks<&Matrix::MultiplyAndWeightedAdd>(alpha, a, transposes_a, b, transposes_b, beta, product,
                                           std::move(quantized));
}

} // namespace Microsoft::MSR::CNTK
