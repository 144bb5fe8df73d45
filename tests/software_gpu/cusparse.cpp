// cuSPARSE 10, from NVIDIA's manual. A matrix that is compressed by column is its transpose, by row.
#include "numbers.h"
#include <map>

enum { NOT_INITIALIZED = 1, INVALID_VALUE = 3, EXECUTION_FAILED = 6, TYPE_NOT_SUPPORTED = 8 };

static inline int call(const char *name, const void *handle, const std::function<void()> &body)
{
    return handle ? run_call(name, EXECUTION_FAILED, body) : NOT_INITIALIZED;
}

struct Description {
    int base = 0; // of the indices
};

API cusparseCreate(char **handle) { return visible_cards().empty() ? NOT_INITIALIZED : (*handle = new char, 0); }
API cusparseDestroy(char *handle) { return delete handle, 0; }
API cusparseSetStream(char *handle, void *) { return handle ? 0 : NOT_INITIALIZED; }
API cusparseCreateMatDescr(Description **made) { return *made = new Description, 0; }
API cusparseSetMatType(Description *, int type) { return type == 0 ? 0 : TYPE_NOT_SUPPORTED; }
API cusparseSetMatIndexBase(Description *description, unsigned base)
{
    return base <= 1 ? description->base = base, 0 : INVALID_VALUE;
}

using Rows = std::vector<std::map<int, double>>;

// With no values, only the pattern is read or written.
struct Compressed {
    Numbers values;
    int *starts, *indices, base;

    Rows read(int rows, int columns) const
    {
        REQUIRE(rows >= 0 && columns >= 0, INVALID_VALUE);
        REQUIRE(on_device(starts), EXECUTION_FAILED);
        Rows found(rows);
        for (int row = 0; row < rows; row++)
            for (int at = starts[row] - base; at < starts[row + 1] - base; at++) {
                REQUIRE(indices[at] >= base && indices[at] - base < columns, EXECUTION_FAILED);
                found[row][indices[at] - base] += values.start ? values[at] : 0;
            }
        return found;
    }

    int write(const Rows &rows) const
    {
        REQUIRE(on_device(starts), EXECUTION_FAILED);
        int at = 0;
        for (size_t row = 0; row < rows.size(); row++) {
            starts[row] = at + base;
            for (auto [column, value] : rows[row]) {
                if (indices) indices[at] = column + base;
                if (values.start) values.set(at, value);
                at++;
            }
        }
        return starts[rows.size()] = at + base, at;
    }
};

static Rows transposed(const Rows &rows, int columns)
{
    Rows turned(columns);
    for (size_t row = 0; row < rows.size(); row++)
        for (auto [column, value] : rows[row])
            turned[column][row] = value;
    return turned;
}

// For a matrix that has that many rows and columns after any transposition.
static Rows oriented(Compressed matrix, int rows, int columns, bool is_transposed)
{
    return is_transposed ? transposed(matrix.read(columns, rows), rows) : matrix.read(rows, columns);
}

static Rows from_dense(int rows, int columns, Numbers dense, size_t step)
{
    REQUIRE(rows >= 0 && columns >= 0 && int(step) >= rows, INVALID_VALUE);
    Rows found(rows);
    for (int column = 0; column < columns; column++)
        for (int row = 0; row < rows; row++)
            if (double value = dense[row + column * step]) found[row][column] = value;
    return found;
}

static void to_dense(const Rows &rows, int columns, Numbers dense, size_t step)
{
    REQUIRE(step >= rows.size(), INVALID_VALUE);
    for (size_t row = 0; row < rows.size(); row++)
        for (int column = 0; column < columns; column++)
            dense.set(row + column * step, rows[row].count(column) ? rows[row].at(column) : 0);
}

static int count(const Rows &rows, int *in_each)
{
    int total = 0;
    for (auto &row : rows)
        total += *in_each++ = row.size();
    return total;
}

static Rows sum(double alpha, Rows a, double beta, const Rows &b)
{
    for (size_t row = 0; row < a.size(); row++) {
        for (auto &[column, value] : a[row])
            value *= alpha;
        for (auto [column, value] : b[row])
            a[row][column] += beta * value;
    }
    return a;
}

static Rows product(const Rows &a, const Rows &b)
{
    Rows c(a.size());
    for (size_t row = 0; row < a.size(); row++)
        for (auto [inner, factor] : a[row])
            for (auto [column, value] : b[inner])
                c[row][column] += factor * value;
    return c;
}

static void times_dense(const Rows &a, int inner, int columns, double alpha, Numbers b, size_t b_step, double beta,
                        Numbers c, size_t c_step)
{
    REQUIRE(columns >= 0 && int(b_step) >= inner && c_step >= a.size(), INVALID_VALUE);
    for (int column = 0; column < columns; column++)
        for (size_t row = 0; row < a.size(); row++) {
            double total = 0;
            for (auto [at, value] : a[row])
                total += value * b[at + column * b_step];
            c.blend(row + column * c_step, alpha * total, beta);
        }
}

#define PATTERN(m) Description *m, int, int *m##_starts, int *m##_indices
#define MATRIX(m, T) Description *m, int, T *m##_values, int *m##_starts, int *m##_indices
#define PATTERN_OF(m) \
    Compressed { {}, m##_starts, m##_indices, m->base }
#define OF(m, TYPE) \
    Compressed { {m##_values, TYPE}, m##_starts, m##_indices, m->base }

API cusparseXcsrgeamNnz(char *handle, int m, int n, PATTERN(a), PATTERN(b), Description *c, int *c_starts, int *total)
{
    return call(__func__, handle, [&] {
        *total = Compressed{{}, c_starts, nullptr, c->base}.write(
            sum(1, PATTERN_OF(a).read(m, n), 1, PATTERN_OF(b).read(m, n)));
    });
}
API cusparseXcsrgemmNnz(char *handle, int ta, int tb, int m, int n, int k, PATTERN(a), PATTERN(b), Description *c,
                        int *c_starts, int *total)
{
    return call(__func__, handle, [&] {
        *total = Compressed{{}, c_starts, nullptr, c->base}.write(
            product(oriented(PATTERN_OF(a), m, k, ta), oriented(PATTERN_OF(b), k, n, tb)));
    });
}

#define FUNCTIONS(X, T, TYPE) \
    API cusparse##X##nnz(char *handle, int by_column, int m, int n, Description *, T *dense, int step, int *in_each, \
                         int *total) \
    { \
        return call(__func__, handle, [&] { \
            Rows rows = from_dense(m, n, {dense, TYPE}, step); \
            *total = count(by_column ? transposed(rows, n) : rows, in_each); \
        }); \
    } \
    API cusparse##X##dense2csr(char *handle, int m, int n, Description *a, T *dense, int step, int *, T *a_values, \
                               int *a_starts, int *a_indices) \
    { \
        return call(__func__, handle, [&] { OF(a, TYPE).write(from_dense(m, n, {dense, TYPE}, step)); }); \
    } \
    API cusparse##X##dense2csc(char *handle, int m, int n, Description *a, T *dense, int step, int *, T *a_values, \
                               int *a_indices, int *a_starts) \
    { \
        return call(__func__, handle, \
                    [&] { OF(a, TYPE).write(transposed(from_dense(m, n, {dense, TYPE}, step), n)); }); \
    } \
    API cusparse##X##csr2dense(char *handle, int m, int n, Description *a, T *a_values, int *a_starts, int *a_indices, \
                               T *dense, int step) \
    { \
        return call(__func__, handle, [&] { to_dense(OF(a, TYPE).read(m, n), n, {dense, TYPE}, step); }); \
    } \
    API cusparse##X##csc2dense(char *handle, int m, int n, Description *a, T *a_values, int *a_indices, int *a_starts, \
                               T *dense, int step) \
    { \
        return call(__func__, handle, [&] { to_dense(oriented(OF(a, TYPE), m, n, true), n, {dense, TYPE}, step); }); \
    } \
    API cusparse##X##csr2csc(char *handle, int m, int n, int, T *values, int *starts, int *indices, T *new_values, \
                             int *new_indices, int *new_starts, int with_values, int base) \
    { \
        return call(__func__, handle, [&] { \
            Compressed{{with_values ? new_values : nullptr, TYPE}, new_starts, new_indices, base}.write( \
                oriented({{values, TYPE}, starts, indices, base}, n, m, true)); \
        }); \
    } \
    API cusparse##X##csrmm(char *handle, int ta, int m, int n, int k, int, T *alpha, Description *a, T *a_values, \
                           int *a_starts, int *a_indices, T *b, int ldb, T *beta, T *c, int ldc) \
    { \
        return call(__func__, handle, [&] { \
            times_dense(oriented(OF(a, TYPE), ta ? k : m, ta ? m : k, ta), ta ? m : k, n, *alpha, {b, TYPE}, ldb, \
                        *beta, {c, TYPE}, ldc); \
        }); \
    } \
    API cusparse##X##csrgeam(char *handle, int m, int n, T *alpha, MATRIX(a, T), T *beta, MATRIX(b, T), \
                             Description *c, T *c_values, int *c_starts, int *c_indices) \
    { \
        return call(__func__, handle, \
                    [&] { OF(c, TYPE).write(sum(*alpha, OF(a, TYPE).read(m, n), *beta, OF(b, TYPE).read(m, n))); }); \
    } \
    API cusparse##X##csrgemm(char *handle, int ta, int tb, int m, int n, int k, MATRIX(a, T), MATRIX(b, T), \
                             Description *c, T *c_values, int *c_starts, int *c_indices) \
    { \
        return call(__func__, handle, [&] { \
            OF(c, TYPE).write(product(oriented(OF(a, TYPE), m, k, ta), oriented(OF(b, TYPE), k, n, tb))); \
        }); \
    } \
    API cusparse##X##doti(char *handle, int count, T *values, int *indices, T *dense, T *out, int base) \
    { \
        return call(__func__, handle, [&] { \
            double total = 0; \
            for (int at = 0; at < count; at++) \
                total += double(values[at]) * dense[indices[at] - base]; \
            Numbers{out, TYPE}.set(0, total); \
        }); \
    }
FOR_BOTH_TYPES(FUNCTIONS)
