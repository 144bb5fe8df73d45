// The functions of cuSPARSE 12 that stand for those of 10. Each needs a buffer, and checks that it has it.
#include "cusparse.h"

static const size_t BUFFER = 512;
#define BUFFER_SIZE(name, ...) \
    API name(char *handle, __VA_ARGS__, size_t *bytes) { return call(__func__, handle, [&] { *bytes = BUFFER; }); }

// Unlike cuSPARSE 10, it takes only starts that begin at 0 and end at the count.
static Rows read_whole(Compressed matrix, int rows, int columns, int count)
{
    REQUIRE(on_device(matrix.starts), EXECUTION_FAILED);
    REQUIRE(matrix.starts[0] == 0 && matrix.starts[rows] == count, INVALID_VALUE);
    return matrix.read(rows, columns);
}

struct Sparse {
    int64_t rows, columns, count;
    Compressed data;
    Rows read() const { return read_whole(data, rows, columns, count); }
    void write_pattern(const Rows &result) { count = Compressed{{}, data.starts, nullptr, 0}.write(result); }
    void write(const Rows &result) const
    {
        REQUIRE(!count || (on_device(data.indices) && on_device(data.values.start)), INVALID_VALUE);
        data.write(result);
    }
};

struct Dense {
    int64_t rows, columns, step;
    Numbers values;
    bool is_by_row;
    Rows read() const
    {
        return is_by_row ? transposed(from_dense(columns, rows, values, step), rows) : from_dense(rows, columns, values, step);
    }
};

API cusparseCreateCsr(Sparse **made, int64_t rows, int64_t columns, int64_t count, int *starts, int *indices,
                      void *values, int start_type, int index_type, int base, Type type)
{
    if (start_type != 2 || index_type != 2 || base || type > DOUBLE) return TYPE_NOT_SUPPORTED;
    if (rows < 0 || columns < 0 || count > rows * columns || (count && (!indices || !values))) return INVALID_VALUE;
    return *made = new Sparse{rows, columns, count, {{values, type}, starts, indices, 0}}, 0;
}
API cusparseCreateDnMat(Dense **made, int64_t rows, int64_t columns, int64_t step, void *values, Type type, int order)
{
    if ((order != 1 && order != 2) || step < (order == 1 ? rows : columns)) return INVALID_VALUE;
    return *made = new Dense{rows, columns, step, {values, type}, order == 2}, 0;
}
API cusparseDestroySpMat(Sparse *matrix) { return delete matrix, 0; }
API cusparseDestroyDnMat(Dense *matrix) { return delete matrix, 0; }
API cusparseSpMatGetSize(Sparse *matrix, int64_t *rows, int64_t *columns, int64_t *count)
{
    return *rows = matrix->rows, *columns = matrix->columns, *count = matrix->count, 0;
}
API cusparseCsrSetPointers(Sparse *matrix, int *starts, int *indices, void *values)
{
    return matrix->data = {{values, matrix->data.values.type}, starts, indices, 0}, 0;
}

BUFFER_SIZE(cusparseSparseToDense_bufferSize, Sparse *, Dense *, int)
API cusparseSparseToDense(char *handle, Sparse *a, Dense *b, int, void *buffer)
{
    return call(__func__, handle, [&] {
        REQUIRE(on_device(buffer) && a->rows == b->rows && a->columns == b->columns, INVALID_VALUE);
        b->is_by_row ? to_dense(transposed(a->read(), a->columns), a->rows, b->values, b->step)
                     : to_dense(a->read(), a->columns, b->values, b->step);
    });
}

BUFFER_SIZE(cusparseDenseToSparse_bufferSize, Dense *, Sparse *, int)
API cusparseDenseToSparse_analysis(char *handle, Dense *a, Sparse *b, int, void *buffer)
{
    return call(__func__, handle, [&] {
        REQUIRE(on_device(buffer) && a->rows == b->rows && a->columns == b->columns, INVALID_VALUE);
        b->write_pattern(a->read());
    });
}
API cusparseDenseToSparse_convert(char *handle, Dense *a, Sparse *b, int, void *)
{
    return call(__func__, handle, [&] { b->write(a->read()); });
}

BUFFER_SIZE(cusparseSpMM_bufferSize, int, int, void *, Sparse *, Dense *, void *, Dense *, Type, int)
API cusparseSpMM(char *handle, int turns_a, int turns_b, void *alpha, Sparse *a, Dense *b, void *beta, Dense *c,
                 Type type, int, void *buffer)
{
    return call(__func__, handle, [&] {
        REQUIRE(!turns_b && !b->is_by_row && !c->is_by_row && type == a->data.values.type, TYPE_NOT_SUPPORTED);
        Rows left = turns_a ? transposed(a->read(), a->columns) : a->read();
        REQUIRE(on_device(buffer) && b->rows == (turns_a ? a->rows : a->columns), INVALID_VALUE);
        REQUIRE(c->rows == int64_t(left.size()) && c->columns == b->columns, INVALID_VALUE);
        times_dense(left, b->rows, b->columns, Numbers{alpha, type}[0], b->values, b->step, Numbers{beta, type}[0],
                    c->values, c->step);
    });
}

// A product goes through its stages in order. The first call of each only asks for its buffer's size.
#define SPARSE_PRODUCT \
    char *handle, int turns_a, int turns_b, void *alpha, Sparse *a, Sparse *b, void *beta, Sparse *c, Type type, int, int *stage
API cusparseSpGEMM_createDescr(int **stage) { return *stage = new int(), 0; }
API cusparseSpGEMM_destroyDescr(int *stage) { return delete stage, 0; }
API cusparseSpGEMM_workEstimation(SPARSE_PRODUCT, size_t *bytes, void *buffer)
{
    return call(__func__, handle, [&] {
        REQUIRE(!turns_a && !turns_b && Numbers({alpha, type})[0] == 1 && Numbers({beta, type})[0] == 0, TYPE_NOT_SUPPORTED);
        REQUIRE(a->columns == b->rows && c->rows == a->rows && c->columns == b->columns, INVALID_VALUE);
        *bytes = BUFFER, *stage = on_device(buffer);
    });
}
API cusparseSpGEMM_compute(SPARSE_PRODUCT, size_t *bytes, void *buffer)
{
    return call(__func__, handle, [&] {
        REQUIRE(*stage == 1, INVALID_VALUE);
        *bytes = BUFFER, *stage += on_device(buffer);
        if (buffer) c->write_pattern(product(a->read(), b->read()));
    });
}
API cusparseSpGEMM_copy(SPARSE_PRODUCT)
{
    return call(__func__, handle, [&] {
        REQUIRE(*stage == 2, INVALID_VALUE);
        c->write(product(a->read(), b->read()));
    });
}

BUFFER_SIZE(cusparseCsr2cscEx2_bufferSize, int, int, int, void *, int *, int *, void *, int *, int *, Type, int, int, int)
API cusparseCsr2cscEx2(char *handle, int m, int n, int count, void *values, int *starts, int *indices, void *new_values,
                       int *new_starts, int *new_indices, Type type, int with_values, int base, int, void *buffer)
{
    return call(__func__, handle, [&] {
        REQUIRE(on_device(buffer) && base == 0, INVALID_VALUE);
        Compressed{{with_values ? new_values : nullptr, type}, new_starts, new_indices, 0}.write(
            transposed(read_whole({{values, type}, starts, indices, 0}, m, n, count), n));
    });
}

#define COUNTED(m, ...) Description *m, int m##_count, __VA_ARGS__ int *m##_starts, int *m##_indices
API cusparseXcsrgeam2Nnz(char *handle, int m, int n, COUNTED(a), COUNTED(b), Description *, int *c_starts, int *total,
                         void *buffer)
{
    return call(__func__, handle, [&] {
        REQUIRE(on_device(buffer), INVALID_VALUE);
        *total = Compressed{{}, c_starts, nullptr, 0}.write(
            sum(1, read_whole(PATTERN_OF(a), m, n, a_count), 1, read_whole(PATTERN_OF(b), m, n, b_count)));
    });
}
#define SUM(T) \
    int m, int n, T *alpha, COUNTED(a, T *a_values, ), T *beta, COUNTED(b, T *b_values, ), Description *c, T *c_values, \
        int *c_starts, int *c_indices
#define SUMS(X, T, TYPE) \
    BUFFER_SIZE(cusparse##X##csrgeam2_bufferSizeExt, SUM(T)) \
    API cusparse##X##csrgeam2(char *handle, SUM(T), void *buffer) \
    { \
        return call(__func__, handle, [&] { \
            REQUIRE(on_device(buffer) && c_values != a_values && c_values != b_values, INVALID_VALUE); \
            OF(c, TYPE).write( \
                sum(*alpha, read_whole(OF(a, TYPE), m, n, a_count), *beta, read_whole(OF(b, TYPE), m, n, b_count))); \
        }); \
    }
FOR_BOTH_TYPES(SUMS)
