// The functions of cuSPARSE 10 that are gone since.
#include "cusparse.h"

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
