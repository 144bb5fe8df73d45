// Sums, maxima and the logarithm of a sum of exponentials: the gradients of whatever was broadcast,
// the reductions, and softmax. CNTK adds on one thread, and often across the grain of memory.
// As in CNTK, each axis is summed in double precision and then rounded.
#include "exponentials.h"
#include "tensors.h"
#include <cmath>
#include <numeric>

VECTORISED static double sum_of(const float *numbers, long count)
{
    Lanes<double> sums[4] = {};
    for (; count >= 16; count -= 16)
#pragma GCC unroll 4
        for (int i = 0; i < 4; i++, numbers += 4)
            sums[i] += Lanes<double>{numbers[0], numbers[1], numbers[2], numbers[3]};
    Lanes<double> all = sums[0] + sums[1] + sums[2] + sums[3];
    return std::accumulate(numbers, numbers + count, all[0] + all[1] + all[2] + all[3]);
}

// It is NaN if any number is.
VECTORISED static float largest_of(const float *numbers, long count)
{
    float largest = -INFINITY;
    int has_nan = 0;
#pragma omp simd reduction(max : largest) reduction(| : has_nan)
    for (long i = 0; i < count; i++)
        largest = numbers[i] > largest ? numbers[i] : largest, has_nan |= numbers[i] != numbers[i];
    return has_nan ? NAN : largest;
}

VECTORISED static double sum_of_exps(const float *numbers, long count, float shift)
{
    double sum = 0;
    for (long length; count; count -= length, numbers += length) {
        float exps[PIECE];
        length = std::min(count, PIECE);
        EACH(i, length) exps[i] = exp_of(numbers[i] - shift);
        sum += sum_of(exps, length);
    }
    return sum;
}

static double log_sum_of(const float *numbers, long count)
{
    float largest = largest_of(numbers, count);
    return std::isfinite(largest) ? largest + std::log(sum_of_exps(numbers, count, largest)) : largest;
}

VECTORISED static void add_to(double *sums, const float *numbers, long count)
{
    EACH(i, count) sums[i] += numbers[i];
}

static void store(const Operation &job, float *out, float result)
{
    *out = job.beta == 0 ? job.alpha * result : job.alpha * result + job.beta * *out;
}

// Calls take with the function's values at that many places along axis 0 of those steps.
template <class Take> static void with_values(int op, const Operation &job, const Place &place, const Steps *steps, long count, Take take)
{
    Gathered gathered(job, place, steps, count);
    float values[PIECE];
    if (op != COPY)
        loop_for(op)(count, gathered.arguments, values, 1, 0);
    take(op == COPY ? gathered.arguments[0] : values);
}

static float sum_along(int op, const Operation &job, const Place &place, size_t axis)
{
    double sum = 0;
    for (long at = 0, size = job.reduced.of[axis]; at < size; at += axis ? 1 : PIECE) {
        Place moved = place.along(job, job.reduced_steps, axis, at);
        long count = std::min(PIECE, size - at);
        if (axis)
            sum += sum_along(op, job, moved, axis - 1);
        else
            with_values(op, job, moved, job.reduced_steps, count, [&](auto values) { sum += sum_of(values, count); });
    }
    return sum;
}

// For results that lie side by side in each of the rows to add, as a dense layer's bias does.
static void sum_rows(int op, const Operation &job, size_t numbers)
{
    long length = job.sizes.of[0], width = std::clamp(length / 2 & ~15, 16L, PIECE), pieces = (length + width - 1) / width;
    side_by_side(pieces * product_of(job.sizes, 1), numbers, [&](long number) {
        long start = number % pieces * width, count = std::min(width, length - start);
        Place place = place_of(job, number / pieces, 1).along(job, job.steps, 0, start);
        double sums[PIECE];
        std::fill_n(sums, count, 0);
        for (size_t row = 0; row < job.reduced.of[0]; row++)
            with_values(op, job, place.along(job, job.reduced_steps, 0, row), job.steps, count,
                        [&](auto values) { add_to(sums, values, count); });
        for (long i = 0; i < count; i++)
            store(job, place.out + i * job.steps[job.arity].of[0], sums[i]);
    });
}

bool reduce_elements(int op, int reduction, const Operation &job)
{
    size_t results = product_of(job.sizes), length = job.reduced.of[0], numbers = results * product_of(job.reduced);
    bool is_along_memory = job.reduced_steps[0].of[0] == 1, has_one_axis = job.reduced.count == 1;
    auto each_result = [&](auto reduce) {
        side_by_side(results, numbers, [&](long number) {
            Place place = place_of(job, number, 0);
            store(job, place.out, reduce(place));
        });
        return true;
    };
    if (reduction == SUM && has_one_axis && !is_along_memory && job.sizes.count && job.sizes.of[0] >= 8)
        return sum_rows(op, job, numbers), true;
    if (reduction == SUM)
        return length >= 16 && each_result([&](auto &place) { return sum_along(op, job, place, job.reduced.count - 1); });
    if (op != COPY || !has_one_axis || !is_along_memory)
        return false;
    if (reduction == LOG_SUM)
        return each_result([&](auto &place) { return log_sum_of(place.arguments[0], length); });
    return reduction == MAX && each_result([&](auto &place) { return largest_of(place.arguments[0], length); });
}

VECTORISED static void subtract(const float *numbers, long count, float first, float second, float *out)
{
    EACH(i, count) out[i] = numbers[i] - first - second;
}

// The softmax of a whole sample is these two, in turn.
template <class T> Matrix<T> &Matrix<T>::AssignLogSoftmaxOf(const Matrix &x, bool by_column)
{
    if (!is_tuned() || !by_column || !x.is_dense_on_cpu() || !is_dense_on_cpu() || !x.count())
        return (this->*cntks<&Matrix::AssignLogSoftmaxOf>())(x, by_column);
    long rows = x.GetNumRows();
    Resize(rows, x.GetNumCols());
    T *in = x.Data(), *out = Data();
    side_by_side(x.GetNumCols(), x.count(), [&](long column) {
        const T *sample = in + column * rows, largest = largest_of(sample, rows);
        subtract(sample, rows, largest, std::log(sum_of_exps(sample, rows, largest)), out + column * rows);
    });
    return *this;
}

template <class T> Matrix<T> &Matrix<T>::InplaceExp()
{
    if (!is_tuned() || !is_dense_on_cpu() || !count())
        return (this->*cntks<&Matrix::InplaceExp>())();
    T *numbers = Data();
    in_pieces(count(), [&](long start, long length) { loop_for(EXP)(length, {numbers + start}, numbers + start, 1, 0); });
    return *this;
}

template Matrix<float> &Matrix<float>::AssignLogSoftmaxOf(const Matrix &, bool);
template Matrix<float> &Matrix<float>::InplaceExp();
