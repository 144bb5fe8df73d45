/* How CNTK describes an operation on tensors of floats, as the compiler laid its C++ out.
 *
 * Before it runs its own loops, CNTK asks two exported functions whether MKL can do the job. We
 * export functions of the same names, and build.sh puts our library ahead of CNTK's. */
#include "tuning.h"
#include <stdbool.h>
#include <stddef.h>

/* CNTK's SmallVector, for the sizes of axes and for the steps along them. Axis 0 changes fastest. */
typedef struct {
    ptrdiff_t of[12];
    size_t count;
} axes;

/* The values of its ElementWiseOperator. A release with more functions of one argument numbers
 * the later ones differently, so build.sh gives STABLE_SIGMOID and SUM. */
enum { COPY = 2, NEGATE, SIGMOID = 8, TANH, RELU = 15 };
enum { DIFFERENCE = SUM + 1, PRODUCT, SIGMOID_GRADIENT = SUM + 20, TANH_GRADIENT, RELU_GRADIENT };

/* out = alpha * result + beta * out, where a beta of 0 does not read out. */
typedef struct {
    float alpha, beta;
    const axes *sizes;
    const float *a, *b; /* with one argument, b is a */
    float *out;
    const axes *a_steps, *b_steps, *out_steps;
} operation;

/* With fewer numbers, starting the other threads costs more than it saves. */
#define WORTH_THREADS 16384
#define FOR_AVX2 __attribute__((target("avx2,fma")))
#define INTERNAL __attribute__((visibility("hidden")))

/* Each returns false, with nothing written, for a job that it leaves to CNTK. */
INTERNAL bool map_elements(int op, const operation *job);
INTERNAL bool sum_elements(const operation *job, const axes *summed, const axes *summed_steps);
