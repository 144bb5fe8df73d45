/* The sums that give a bias its gradient. CNTK adds on one thread, and across the grain of memory.
 * As in CNTK, each axis is summed in double precision and then rounded. */
#include "tensors.h"

#define PIECE 256 /* results that a thread takes at a time */

static void store(const operation *job, float *out, float sum)
{
    *out = job->beta == 0 ? job->alpha * sum : job->alpha * sum + job->beta * *out;
}

/* A dense layer's: the results lie side by side in each of the rows to add. */
FOR_AVX2 static void sum_rows(const operation *job, size_t start, size_t rows, ptrdiff_t step)
{
    size_t left = job->sizes->of[0] - start, count = left < PIECE ? left : PIECE;
    const float *numbers = job->a + start;
    double sums[PIECE];
    for (size_t i = 0; i < count; i++)
        sums[i] = numbers[i];
    for (size_t row = 1; row < rows; row++) {
        numbers += step;
#pragma omp simd
        for (size_t i = 0; i < count; i++)
            sums[i] += numbers[i];
    }
    for (size_t i = 0; i < count; i++)
        store(job, job->out + start + i, sums[i]);
}

/* A convolution's: each result is the sum of whole planes, one in each image. */
FOR_AVX2 static float sum_planes(const float *numbers, size_t length, size_t planes, ptrdiff_t step)
{
    double total = 0;
    for (size_t plane = 0; plane < planes; plane++, numbers += step) {
        double sum = 0;
#pragma omp simd reduction(+ : sum)
        for (size_t i = 0; i < length; i++)
            sum += numbers[i];
        total += (float)sum;
    }
    return total;
}

bool sum_elements(const operation *job, const axes *summed, const axes *summed_steps)
{
    if (job->sizes->count != 1 || job->out_steps->of[0] != 1 || summed->count > 2)
        return false;
    size_t results = job->sizes->of[0], length = summed->of[0];
    size_t planes = summed->count == 2 ? summed->of[1] : 1;
    if (results * length * planes < WORTH_THREADS)
        return false;
    if (summed->count == 1 && job->a_steps->of[0] == 1) {
#pragma omp parallel for
        for (size_t start = 0; start < results; start += PIECE)
            sum_rows(job, start, length, summed_steps->of[0]);
        return true;
    }
    if (summed_steps->of[0] != 1)
        return false;
    ptrdiff_t step = summed->count == 2 ? summed_steps->of[1] : 0;
#pragma omp parallel for
    for (size_t i = 0; i < results; i++)
        store(job, job->out + i, sum_planes(job->a + i * job->a_steps->of[0], length, planes, step));
    return true;
}
