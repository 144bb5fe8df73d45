// What cuSPARSE 10 and 12 share, from NVIDIA's manuals.
// A matrix that is compressed by column is its transpose, by row.
#pragma once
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
inline Rows oriented(Compressed matrix, int rows, int columns, bool is_transposed)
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

#define COUNTING(X, T, TYPE) \
    API cusparse##X##nnz(char *handle, int by_column, int m, int n, Description *, T *dense, int step, int *in_each, \
                         int *total) \
    { \
        return call(__func__, handle, [&] { \
            Rows rows = from_dense(m, n, {dense, TYPE}, step); \
            *total = count(by_column ? transposed(rows, n) : rows, in_each); \
        }); \
    }
FOR_BOTH_TYPES(COUNTING)
