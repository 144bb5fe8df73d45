/* cuSPARSE 10.0. Of its functions that compute, only nnz is left; the others are rebuilt from the
 * current ones. CNTK always counts from 0, so the matrices' descriptions are not read. */
#include <cuda_runtime_api.h>
#include <cusparse.h>
#include <stdlib.h>
#define STATUS cusparseStatus_t
#define FAILED CUSPARSE_STATUS_NOT_INITIALIZED
#include "bridge.h"

typedef cusparseHandle_t Handle;
typedef cusparseMatDescr_t Description;
typedef cusparseOperation_t Operation;
#define AS_IT_IS CUSPARSE_OPERATION_NON_TRANSPOSE

UNCHANGED(cusparseCreate, Handle *)
UNCHANGED(cusparseDestroy, Handle)
UNCHANGED(cusparseSetStream, Handle, cudaStream_t)
UNCHANGED(cusparseCreateMatDescr, Description *)
UNCHANGED(cusparseSetMatType, Description, cusparseMatrixType_t)
UNCHANGED(cusparseSetMatIndexBase, Description, cusparseIndexBase_t)

/* One call of CNTK's. After its first failure no further step is taken, and finish() frees what it made. */
typedef struct {
    Handle handle;
    cudaDataType type;
    STATUS status;
    void *blocks[24];
    cusparseSpMatDescr_t sparse[3];
    cusparseDnMatDescr_t dense[2];
    int block_count, sparse_count, dense_count;
} Job;
#define STEP(job, name, ...) ((job)->status = (job)->status ? (job)->status : CALL(name, __VA_ARGS__))

static STATUS finish(Job *job)
{
    while (job->sparse_count)
        CALL(cusparseDestroySpMat, job->sparse[--job->sparse_count]);
    while (job->dense_count)
        CALL(cusparseDestroyDnMat, job->dense[--job->dense_count]);
    while (job->block_count)
        cudaFree(job->blocks[--job->block_count]);
    return job->status;
}

static size_t number_size(const Job *job)
{
    return job->type == CUDA_R_64F ? 8 : 4;
}

/* Returns memory on the card, filled with zeros. */
static void *scratch(Job *job, size_t bytes)
{
    void **block = &job->blocks[job->block_count++];
    if (!job->status && (cudaMalloc(block, bytes + 1) || cudaMemset(*block, 0, bytes)))
        job->status = CUSPARSE_STATUS_ALLOC_FAILED;
    return *block;
}

static void copy(Job *job, void *to, const void *from, size_t bytes)
{
    if (!job->status && to && bytes && cudaMemcpy(to, from, bytes, cudaMemcpyDefault))
        job->status = CUSPARSE_STATUS_EXECUTION_FAILED;
}

/* A matrix that is compressed by row. One that is compressed by column is handled as its transpose. */
typedef struct {
    int rows, columns;
    void *values; /* NULL where only the pattern counts */
    int *starts, *indices;
    int count;
} Matrix;

/* A slice of CNTK's has starts that do not begin at 0, and its count may be that of the allocation.
 * The current functions take neither. */
static Matrix tidied(Job *job, Matrix matrix)
{
    size_t bytes = (matrix.rows + 1) * sizeof(int);
    int *starts = calloc(1, bytes);
    copy(job, starts, matrix.starts, bytes);
    int first = starts[0];
    matrix.count = starts[matrix.rows] - first;
    matrix.indices += first;
    matrix.values = matrix.values ? (char *)matrix.values + first * number_size(job)
                                  : scratch(job, matrix.count * number_size(job));
    if (first) {
        for (int row = 0; row <= matrix.rows; row++)
            starts[row] -= first;
        copy(job, matrix.starts = scratch(job, bytes), starts, bytes);
    }
    free(starts);
    return matrix;
}

static void make_room(Job *job, Matrix *matrix, int count)
{
    matrix->count = count;
    matrix->indices = scratch(job, count * sizeof(int));
    matrix->values = scratch(job, count * number_size(job));
}

static Matrix empty(Job *job, int rows, int columns)
{
    return (Matrix){rows, columns, .starts = scratch(job, (rows + 1) * sizeof(int))};
}

/* A result is made apart and then copied, since CNTK may want it where an operand is. */
static STATUS deliver(Job *job, Matrix result, void *values, int *starts, int *indices, int *count)
{
    copy(job, values, result.values, result.count * number_size(job));
    copy(job, starts, result.starts, (result.rows + 1) * sizeof(int));
    copy(job, indices, result.indices, result.count * sizeof(int));
    if (count)
        *count = result.count;
    return finish(job);
}

static cusparseSpMatDescr_t as_sparse(Job *job, Matrix matrix)
{
    cusparseSpMatDescr_t *made = &job->sparse[job->sparse_count];
    STEP(job, cusparseCreateCsr, made, matrix.rows, matrix.columns, matrix.count, matrix.starts, matrix.indices,
         matrix.values, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, job->type);
    job->sparse_count += !job->status;
    return *made;
}

static cusparseDnMatDescr_t as_dense(Job *job, int rows, int columns, void *values, int step, cusparseOrder_t order)
{
    cusparseDnMatDescr_t *made = &job->dense[job->dense_count];
    STEP(job, cusparseCreateDnMat, made, rows, columns, step, values, job->type, order);
    job->dense_count += !job->status;
    return *made;
}

static Matrix transposed(Job *job, Matrix matrix)
{
    Matrix turned = empty(job, matrix.columns, matrix.rows);
    make_room(job, &turned, matrix.count);
    size_t bytes = 0;
#define TRANSPOSITION                                                                                                 \
    job->handle, matrix.rows, matrix.columns, matrix.count, matrix.values, matrix.starts, matrix.indices,             \
        turned.values, turned.starts, turned.indices, job->type, CUSPARSE_ACTION_NUMERIC, CUSPARSE_INDEX_BASE_ZERO,   \
        CUSPARSE_CSR2CSC_ALG1
    STEP(job, cusparseCsr2cscEx2_bufferSize, TRANSPOSITION, &bytes);
    STEP(job, cusparseCsr2cscEx2, TRANSPOSITION, scratch(job, bytes));
    return turned;
}

static STATUS to_dense(Job *job, Matrix matrix, void *values, int step, cusparseOrder_t order)
{
    cusparseSpMatDescr_t from = as_sparse(job, tidied(job, matrix));
    cusparseDnMatDescr_t to = as_dense(job, matrix.rows, matrix.columns, values, step, order);
    size_t bytes = 0;
    STEP(job, cusparseSparseToDense_bufferSize, job->handle, from, to, CUSPARSE_SPARSETODENSE_ALG_DEFAULT, &bytes);
    STEP(job, cusparseSparseToDense, job->handle, from, to, CUSPARSE_SPARSETODENSE_ALG_DEFAULT, scratch(job, bytes));
    return finish(job);
}

static STATUS from_dense(Job *job, Matrix matrix, void *values, int step, cusparseOrder_t order)
{
    cusparseDnMatDescr_t from = as_dense(job, matrix.rows, matrix.columns, values, step, order);
    cusparseSpMatDescr_t to = as_sparse(job, (Matrix){matrix.rows, matrix.columns, .starts = matrix.starts});
    size_t bytes = 0;
    STEP(job, cusparseDenseToSparse_bufferSize, job->handle, from, to, CUSPARSE_DENSETOSPARSE_ALG_DEFAULT, &bytes);
    void *buffer = scratch(job, bytes);
    STEP(job, cusparseDenseToSparse_analysis, job->handle, from, to, CUSPARSE_DENSETOSPARSE_ALG_DEFAULT, buffer);
    STEP(job, cusparseCsrSetPointers, to, matrix.starts, matrix.indices, matrix.values);
    STEP(job, cusparseDenseToSparse_convert, job->handle, from, to, CUSPARSE_DENSETOSPARSE_ALG_DEFAULT, buffer);
    return finish(job);
}

static STATUS times_dense(Job *job, Operation turn, Matrix matrix, int columns, void *alpha, void *b, int b_step,
                          void *beta, void *c, int c_step)
{
    int rows = turn == AS_IT_IS ? matrix.rows : matrix.columns, inner = turn == AS_IT_IS ? matrix.columns : matrix.rows;
    cusparseSpMatDescr_t left = as_sparse(job, tidied(job, matrix));
    cusparseDnMatDescr_t right = as_dense(job, inner, columns, b, b_step, CUSPARSE_ORDER_COL);
    cusparseDnMatDescr_t result = as_dense(job, rows, columns, c, c_step, CUSPARSE_ORDER_COL);
    size_t bytes = 0;
#define DENSE_PRODUCT job->handle, turn, AS_IT_IS, alpha, left, right, beta, result, job->type, CUSPARSE_SPMM_ALG_DEFAULT
    STEP(job, cusparseSpMM_bufferSize, DENSE_PRODUCT, &bytes);
    STEP(job, cusparseSpMM, DENSE_PRODUCT, scratch(job, bytes));
    return finish(job);
}

/* The matrix has that many rows and columns once it is turned. */
static Matrix oriented(Job *job, Operation turn, Matrix matrix)
{
    if (turn == AS_IT_IS)
        return tidied(job, matrix);
    Matrix stored = {matrix.columns, matrix.rows, matrix.values, matrix.starts, matrix.indices};
    return transposed(job, tidied(job, stored));
}

static Matrix product(Job *job, Operation a_turn, Matrix a, Operation b_turn, Matrix b)
{
    const float single_one = 1;
    const double double_one = 1, zero = 0;
    const void *one = job->type == CUDA_R_64F ? (const void *)&double_one : &single_one;
    Matrix c = empty(job, a.rows, b.columns);
    cusparseSpMatDescr_t left = as_sparse(job, oriented(job, a_turn, a));
    cusparseSpMatDescr_t right = as_sparse(job, oriented(job, b_turn, b)), result = as_sparse(job, c);
    cusparseSpGEMMDescr_t plan = NULL;
    size_t first = 0, second = 0;
    int64_t rows, columns, count = 0;
#define SPARSE_PRODUCT \
    job->handle, AS_IT_IS, AS_IT_IS, one, left, right, &zero, result, job->type, CUSPARSE_SPGEMM_DEFAULT, plan
    STEP(job, cusparseSpGEMM_createDescr, &plan);
    STEP(job, cusparseSpGEMM_workEstimation, SPARSE_PRODUCT, &first, NULL);
    STEP(job, cusparseSpGEMM_workEstimation, SPARSE_PRODUCT, &first, scratch(job, first));
    STEP(job, cusparseSpGEMM_compute, SPARSE_PRODUCT, &second, NULL);
    STEP(job, cusparseSpGEMM_compute, SPARSE_PRODUCT, &second, scratch(job, second));
    STEP(job, cusparseSpMatGetSize, result, &rows, &columns, &count);
    make_room(job, &c, count);
    STEP(job, cusparseCsrSetPointers, result, c.starts, c.indices, c.values);
    STEP(job, cusparseSpGEMM_copy, SPARSE_PRODUCT);
    if (plan)
        CALL(cusparseSpGEMM_destroyDescr, plan);
    return c;
}

static Matrix sum(Job *job, Description plain, const void *alpha, Matrix a, const void *beta, Matrix b)
{
    a = tidied(job, a);
    b = tidied(job, b);
    Matrix c = empty(job, a.rows, a.columns);
    size_t bytes = 0;
    int count = 0;
#define SUM                                                                                                          \
    job->handle, a.rows, a.columns, alpha, plain, a.count, a.values, a.starts, a.indices, beta, plain, b.count,      \
        b.values, b.starts, b.indices, plain, c.values, c.starts, c.indices
    if (job->type == CUDA_R_64F)
        STEP(job, cusparseDcsrgeam2_bufferSizeExt, SUM, &bytes);
    else
        STEP(job, cusparseScsrgeam2_bufferSizeExt, SUM, &bytes);
    void *buffer = scratch(job, bytes);
    STEP(job, cusparseXcsrgeam2Nnz, job->handle, a.rows, a.columns, plain, a.count, a.starts, a.indices, plain, b.count,
         b.starts, b.indices, plain, c.starts, &count, buffer);
    make_room(job, &c, count);
    if (job->type == CUDA_R_64F)
        STEP(job, cusparseDcsrgeam2, SUM, buffer);
    else
        STEP(job, cusparseScsrgeam2, SUM, buffer);
    return c;
}

/* A sparse vector is a matrix of one row. The dense one's length is not given, so the indices tell it. */
static STATUS dot(Job *job, int count, void *values, int *indices, void *dense, void *result)
{
    int *own = calloc(count + 1, sizeof *own), length = 1, starts[] = {0, count};
    copy(job, own, indices, count * sizeof *own);
    for (int at = 0; at < count; at++)
        length = own[at] < length ? length : own[at] + 1;
    free(own);
    Matrix row = empty(job, 1, length);
    copy(job, row.starts, starts, sizeof starts);
    row.values = values;
    row.indices = indices;

    float single_one = 1;
    double double_one = 1, zero = 0;
    void *one = job->type == CUDA_R_64F ? (void *)&double_one : &single_one, *on_card = scratch(job, 8);
    Job inner = {job->handle, job->type, job->status};
    job->status = times_dense(&inner, AS_IT_IS, row, 1, one, dense, length, &zero, on_card, 1);
    copy(job, result, on_card, number_size(job));
    return finish(job);
}

/* cuSPARSE 10's own forms. Sums and products come in two calls: one for the pattern, one for the values. */
#define PATTERN(m) Description m, int m##_count, int *m##_starts, int *m##_indices
#define OPERAND(m) Description m, int m##_count, void *m##_values, int *m##_starts, int *m##_indices
#define UNCOUNTED(m) Description m, void *m##_values, int *m##_starts, int *m##_indices
#define PATTERN_OF(m, rows, columns) (Matrix){rows, columns, NULL, m##_starts, m##_indices}
#define OF(m, rows, columns) (Matrix){rows, columns, m##_values, m##_starts, m##_indices}

STATUS cusparseXcsrgeamNnz(Handle handle, int m, int n, PATTERN(a), PATTERN(b), Description c, int *starts, int *count)
{
    Job job = {handle, CUDA_R_32F};
    const float one = 1;
    Matrix result = sum(&job, a, &one, PATTERN_OF(a, m, n), &one, PATTERN_OF(b, m, n));
    return deliver(&job, result, NULL, starts, NULL, count);
}

STATUS cusparseXcsrgemmNnz(Handle handle, Operation a_turn, Operation b_turn, int m, int n, int k, PATTERN(a),
                           PATTERN(b), Description c, int *starts, int *count)
{
    Job job = {handle, CUDA_R_32F};
    Matrix result = product(&job, a_turn, PATTERN_OF(a, m, k), b_turn, PATTERN_OF(b, k, n));
    return deliver(&job, result, NULL, starts, NULL, count);
}

#define FOR_TYPE(X, T, TYPE)                                                                                          \
    UNCHANGED(cusparse##X##nnz, Handle, cusparseDirection_t, int, int, Description, const T *, int, int *, int *)     \
    STATUS cusparse##X##csr2dense(Handle handle, int m, int n, UNCOUNTED(a), T *dense, int step)                         \
    {                                                                                                                 \
        return to_dense(&(Job){handle, TYPE}, OF(a, m, n), dense, step, CUSPARSE_ORDER_COL);                          \
    }                                                                                                                 \
    STATUS cusparse##X##csc2dense(Handle handle, int m, int n, Description a, T *a_values, int *a_indices,            \
                                  int *a_starts, T *dense, int step)                                                  \
    {                                                                                                                 \
        return to_dense(&(Job){handle, TYPE}, OF(a, n, m), dense, step, CUSPARSE_ORDER_ROW);                          \
    }                                                                                                                 \
    STATUS cusparse##X##dense2csr(Handle handle, int m, int n, Description a, T *dense, int step, int *counts,        \
                                  T *a_values, int *a_starts, int *a_indices)                                         \
    {                                                                                                                 \
        return from_dense(&(Job){handle, TYPE}, OF(a, m, n), dense, step, CUSPARSE_ORDER_COL);                        \
    }                                                                                                                 \
    STATUS cusparse##X##dense2csc(Handle handle, int m, int n, Description a, T *dense, int step, int *counts,        \
                                  T *a_values, int *a_indices, int *a_starts)                                         \
    {                                                                                                                 \
        return from_dense(&(Job){handle, TYPE}, OF(a, n, m), dense, step, CUSPARSE_ORDER_ROW);                        \
    }                                                                                                                 \
    STATUS cusparse##X##csr2csc(Handle handle, int m, int n, int allocated, T *a_values, int *a_starts,               \
                                int *a_indices, T *values, int *indices, int *starts, cusparseAction_t action)        \
    {                                                                                                                 \
        Job job = {handle, TYPE};                                                                                     \
        Matrix result = transposed(&job, tidied(&job, OF(a, m, n)));                                                  \
        return deliver(&job, result, action == CUSPARSE_ACTION_NUMERIC ? values : NULL, starts, indices, NULL);       \
    }                                                                                                                 \
    STATUS cusparse##X##csrmm(Handle handle, Operation turn, int m, int n, int k, int count, T *alpha, UNCOUNTED(a),     \
                              T *b, int b_step, T *beta, T *c, int c_step)                                            \
    {                                                                                                                 \
        return times_dense(&(Job){handle, TYPE}, turn, OF(a, m, k), n, alpha, b, b_step, beta, c, c_step);            \
    }                                                                                                                 \
    STATUS cusparse##X##csrgeam(Handle handle, int m, int n, T *alpha, OPERAND(a), T *beta, OPERAND(b), UNCOUNTED(c))    \
    {                                                                                                                 \
        Job job = {handle, TYPE};                                                                                     \
        Matrix result = sum(&job, a, alpha, OF(a, m, n), beta, OF(b, m, n));                                          \
        return deliver(&job, result, c_values, c_starts, c_indices, NULL);                                            \
    }                                                                                                                 \
    STATUS cusparse##X##csrgemm(Handle handle, Operation a_turn, Operation b_turn, int m, int n, int k, OPERAND(a),   \
                                OPERAND(b), UNCOUNTED(c))                                                                \
    {                                                                                                                 \
        Job job = {handle, TYPE};                                                                                     \
        Matrix result = product(&job, a_turn, OF(a, m, k), b_turn, OF(b, k, n));                                      \
        return deliver(&job, result, c_values, c_starts, c_indices, NULL);                                            \
    }                                                                                                                 \
    STATUS cusparse##X##doti(Handle handle, int count, T *values, int *indices, T *dense, T *result)                  \
    {                                                                                                                 \
        return dot(&(Job){handle, TYPE}, count, values, indices, dense, result);                                      \
    }
FOR_TYPE(S, float, CUDA_R_32F)
FOR_TYPE(D, double, CUDA_R_64F)
