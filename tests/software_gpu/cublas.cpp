// cuBLAS 10, or the current one, from NVIDIA's manual. Matrices are stored by column.
#include "numbers.h"
#include <cstring>

enum { NOT_INITIALIZED = 1, INVALID_VALUE = 7, EXECUTION_FAILED = 13, NOT_SUPPORTED = 15 };

static inline int call(const char *name, const void *handle, const std::function<void()> &body)
{
    return handle ? run_call(name, EXECUTION_FAILED, body) : NOT_INITIALIZED;
}

struct Handle {
    bool scalars_on_device = false, rounds_floats = false;
};

API cublasCreate_v2(Handle **handle) { return visible_cards().empty() ? NOT_INITIALIZED : (*handle = new Handle, 0); }
API cublasSetStream_v2(Handle *handle, void *) { return handle ? 0 : NOT_INITIALIZED; }
API cublasSetMathMode(Handle *handle, unsigned mode)
{
    if (!handle) return NOT_INITIALIZED;
    handle->rounds_floats = IS_CURRENT && (mode == 1 || mode == 3);
    return mode > (IS_CURRENT ? 3 : 1) ? INVALID_VALUE : 0;
}
API cublasSetPointerMode_v2(Handle *handle, int mode)
{
    return handle ? handle->scalars_on_device = mode, 0 : NOT_INITIALIZED;
}

API cublasGetMatrix(int rows, int columns, int size, const char *from, int from_step, char *to, int to_step)
{
    if (rows < 0 || columns < 0 || size <= 0 || from_step <= 0 || to_step <= 0) return INVALID_VALUE;
    for (size_t column = 0; column < size_t(columns); column++)
        memcpy(to + column * to_step * size, from + column * from_step * size, size_t(rows) * size);
    return 0;
}

static Numbers scalar(Handle *handle, const void *pointer, Type type)
{
    REQUIRE(!handle->scalars_on_device || on_device(pointer), EXECUTION_FAILED);
    return {pointer, type};
}

struct Vector {
    Numbers numbers;
    ptrdiff_t step;
    Vector(int count, const void *start, Type type, int step) : numbers{start, type}, step(step)
    {
        REQUIRE(count <= 0 || on_device(start), EXECUTION_FAILED);
        REQUIRE(step > 0, NOT_SUPPORTED); // CNTK passes no other
    }
    double operator[](int at) const { return numbers[at * step]; }
    void set(int at, double value) const { numbers.set(at * step, value); }
};

static void axpy(int n, double alpha, Vector x, Vector y)
{
    for (int i = 0; i < n; i++)
        y.set(i, alpha * x[i] + y[i]);
}
static void scale(int n, double alpha, Vector x)
{
    for (int i = 0; i < n; i++)
        x.set(i, alpha * x[i]);
}
static double dot(int n, Vector x, Vector y)
{
    double sum = 0;
    for (int i = 0; i < n; i++)
        sum += x[i] * y[i];
    return sum;
}
static double absolute_sum(int n, Vector x)
{
    double sum = 0;
    for (int i = 0; i < n; i++)
        sum += std::abs(x[i]);
    return sum;
}

static int largest(int n, Vector x) // counted from 1
{
    int best = 0;
    for (int i = 1; i < n; i++)
        best = std::abs(x[i]) > std::abs(x[best]) ? i : best;
    return n > 0 ? best + 1 : 0;
}

// It has that many rows and columns after any transposition.
struct Matrix {
    Numbers numbers;
    size_t step;
    bool is_transposed;
    Matrix(int rows, int columns, unsigned operation, const void *start, Type type, int step)
        : numbers{start, type}, step(step), is_transposed(operation)
    {
        REQUIRE(rows >= 0 && columns >= 0 && operation <= 2, INVALID_VALUE);
        REQUIRE(step >= std::max(1, is_transposed ? columns : rows), INVALID_VALUE);
    }
    size_t at(int row, int column) const { return is_transposed ? column + row * step : row + column * step; }
    double operator()(int row, int column) const
    {
        return REQUIRE(on_device(numbers.start), EXECUTION_FAILED), numbers[at(row, column)];
    }
    void blend(int row, int column, double value, double beta) const
    {
        REQUIRE(on_device(numbers.start), EXECUTION_FAILED), numbers.blend(at(row, column), value, beta);
    }
};

static void gemm(Handle *handle, int m, int n, int k, double alpha, Matrix a, Matrix b, double beta, Matrix c)
{
    auto taken = [&](double value) { return handle->rounds_floats && a.numbers.type == FLOAT ? as_tf32(value) : value; };
    std::vector<double> left(size_t(m) * k), sums(m);
    for (int i = 0; i < k; i++)
        for (int row = 0; row < m; row++)
            left[size_t(i) * m + row] = taken(a(row, i));
    for (int column = 0; column < n; column++) {
        sums.assign(m, 0);
        for (int i = 0; i < k; i++) {
            double factor = taken(b(i, column));
            for (int row = 0; row < m; row++)
                sums[row] += left[size_t(i) * m + row] * factor;
        }
        for (int row = 0; row < m; row++)
            c.blend(row, column, alpha * sums[row], beta);
    }
}

static void geam(int m, int n, double alpha, Matrix a, double beta, Matrix b, Matrix c)
{
    for (const Matrix &input : {a, b})
        REQUIRE(input.numbers.start != c.numbers.start || (!input.is_transposed && input.step == c.step),
                INVALID_VALUE);
    for (int column = 0; column < n; column++)
        for (int row = 0; row < m; row++)
            c.blend(row, column, (alpha ? alpha * a(row, column) : 0) + (beta ? beta * b(row, column) : 0), 0);
}

#define SCALAR(pointer, type) scalar(handle, pointer, type)[0]
#define GEMM(A, B, C, TYPE, SCALARS) \
    gemm(handle, m, n, k, SCALAR(alpha, SCALARS), {m, k, ta, A, TYPE, lda}, {k, n, tb, B, TYPE, ldb}, \
         SCALAR(beta, SCALARS), {m, n, 0, C, TYPE, ldc})
#define BATCHED(X, T, TYPE) \
    API cublas##X##gemmBatched(Handle *handle, unsigned ta, unsigned tb, int m, int n, int k, T *alpha, T **a, \
                               int lda, T **b, int ldb, T *beta, T **c, int ldc, int count) \
    { \
        return call(__func__, handle, [&] { \
            REQUIRE(count >= 0, INVALID_VALUE); \
            REQUIRE(!count || (on_device(a) && on_device(b) && on_device(c)), EXECUTION_FAILED); \
            for (int i = 0; i < count; i++) \
                GEMM(a[i], b[i], c[i], TYPE, TYPE); \
        }); \
    }
#define FUNCTIONS(X, T, TYPE) \
    BATCHED(X, T, TYPE) \
    API cublas##X##gemm_v2(Handle *handle, unsigned ta, unsigned tb, int m, int n, int k, T *alpha, T *a, int lda, \
                           T *b, int ldb, T *beta, T *c, int ldc) \
    { \
        return call(__func__, handle, [&] { GEMM(a, b, c, TYPE, TYPE); }); \
    } \
    API cublas##X##geam(Handle *handle, unsigned ta, unsigned tb, int m, int n, T *alpha, T *a, int lda, T *beta, \
                        T *b, int ldb, T *c, int ldc) \
    { \
        return call(__func__, handle, [&] { \
            geam(m, n, SCALAR(alpha, TYPE), {m, n, ta, a, TYPE, lda}, SCALAR(beta, TYPE), {m, n, tb, b, TYPE, ldb}, \
                 {m, n, 0, c, TYPE, ldc}); \
        }); \
    } \
    API cublas##X##axpy_v2(Handle *handle, int n, T *alpha, T *x, int dx, T *y, int dy) \
    { \
        return call(__func__, handle, [&] { axpy(n, SCALAR(alpha, TYPE), {n, x, TYPE, dx}, {n, y, TYPE, dy}); }); \
    } \
    API cublas##X##scal_v2(Handle *handle, int n, T *alpha, T *x, int dx) \
    { \
        return call(__func__, handle, [&] { scale(n, SCALAR(alpha, TYPE), {n, x, TYPE, dx}); }); \
    } \
    API cublas##X##dot_v2(Handle *handle, int n, T *x, int dx, T *y, int dy, T *out) \
    { \
        return call(__func__, handle, \
                    [&] { scalar(handle, out, TYPE).set(0, dot(n, {n, x, TYPE, dx}, {n, y, TYPE, dy})); }); \
    } \
    API cublas##X##asum_v2(Handle *handle, int n, T *x, int dx, T *out) \
    { \
        return call(__func__, handle, [&] { scalar(handle, out, TYPE).set(0, absolute_sum(n, {n, x, TYPE, dx})); }); \
    }
FOR_BOTH_TYPES(FUNCTIONS)
BATCHED(H, _Float16, HALF)

API cublasIsamax_v2(Handle *handle, int n, float *x, int dx, int *out)
{
    return call(__func__, handle, [&] { *out = largest(n, {n, x, FLOAT, dx}); });
}
API cublasIdamax_v2(Handle *handle, int n, double *x, int dx, int *out)
{
    return call(__func__, handle, [&] { *out = largest(n, {n, x, DOUBLE, dx}); });
}

// The functions for mixed types compute with halves in float, and with the others in their own type.
static void require_computed_in(Type data, Type computed)
{
    REQUIRE(computed == (data == HALF ? FLOAT : data), NOT_SUPPORTED);
}

API cublasGemmEx(Handle *handle, unsigned ta, unsigned tb, int m, int n, int k, void *alpha, void *a, Type a_type,
                 int lda, void *b, Type b_type, int ldb, void *beta, void *c, Type c_type, int ldc, int precision, int)
{
    return call(__func__, handle, [&] {
        REQUIRE(IS_CURRENT ? precision == 64 || precision == 68 || precision == 70 : precision <= HALF, NOT_SUPPORTED);
        Type computed = !IS_CURRENT ? Type(precision) : precision == 64 ? HALF : precision == 68 ? FLOAT : DOUBLE;
        REQUIRE(a_type == b_type && b_type == c_type, NOT_SUPPORTED);
        if (computed != a_type) require_computed_in(a_type, computed);
        GEMM(a, b, c, a_type, computed);
    });
}
API cublasAxpyEx(Handle *handle, int n, void *alpha, Type alpha_type, void *x, Type x_type, int dx, void *y,
                 Type y_type, int dy, Type computed)
{
    return call(__func__, handle, [&] {
        require_computed_in(x_type, computed);
        axpy(n, SCALAR(alpha, alpha_type), {n, x, x_type, dx}, {n, y, y_type, dy});
    });
}
API cublasScalEx(Handle *handle, int n, void *alpha, Type alpha_type, void *x, Type x_type, int dx, Type computed)
{
    return call(__func__, handle, [&] {
        require_computed_in(x_type, computed);
        scale(n, SCALAR(alpha, alpha_type), {n, x, x_type, dx});
    });
}
API cublasDotEx(Handle *handle, int n, void *x, Type x_type, int dx, void *y, Type y_type, int dy, void *out,
                Type out_type, Type computed)
{
    return call(__func__, handle, [&] {
        require_computed_in(x_type, computed);
        scalar(handle, out, out_type).set(0, dot(n, {n, x, x_type, dx}, {n, y, y_type, dy}));
    });
}
