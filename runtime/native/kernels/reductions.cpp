// Sums, maxima and the logarithm of a sum of exponentials: the gradients of whatever was broadcast,
// the reductions, and softmax. As in CNTK, each axis is summed in double precision, then rounded.
#include "kernels/exponentials.h"
#include "kernels/tensors.h"
#include <limits>

namespace kernels {
namespace {

using Limits = std::numeric_limits<float>;
constexpr ptrdiff_t SHORTEST_SUM = 16; // below this, a plain loop is as quick

double sum_of(const float *numbers, ptrdiff_t count)
{
    return vectorised([=] {
        Lanes<double> sums[4] = {};
        ptrdiff_t done = 0;
        for (; done + 16 <= count; done += 16) {
#pragma GCC unroll 4
            for (ptrdiff_t i = 0; i < 4; i++) {
                const float *four = numbers + done + 4 * i;
                sums[i] += Lanes<double>{four[0], four[1], four[2], four[3]};
            }
        }
        Lanes<double> lanes = sums[0] + sums[1] + sums[2] + sums[3];
        double sum = lanes[0] + lanes[1] + lanes[2] + lanes[3];
        for (; done < count; done++)
            sum += numbers[done];
        return sum;
    });
}

// It is NaN if any number is.
float largest_of(const float *numbers, ptrdiff_t count)
{
    return vectorised([=] {
        float largest = -Limits::infinity();
        int has_nan = 0;
#pragma omp simd reduction(max : largest) reduction(| : has_nan)
        for (ptrdiff_t i = 0; i < count; i++) {
            largest = numbers[i] > largest ? numbers[i] : largest;
            has_nan |= numbers[i] != numbers[i];
        }
        return has_nan ? Limits::quiet_NaN() : largest;
    });
}

double log_of_exps(const float *numbers, ptrdiff_t count, float shift)
{
    double sum = 0;
    float room[PIECE];
    for (ptrdiff_t start = 0; start < count; start += PIECE) {
        ptrdiff_t length = std::min(count - start, PIECE);
        float *exps = room;
        vector_loop(length, [=](ptrdiff_t i) { exps[i] = exp_of(numbers[start + i] - shift); });
        sum += sum_of(exps, length);
    }
    return __builtin_log(sum);
}

float log_sum_of(const float *numbers, ptrdiff_t count)
{
    float largest = largest_of(numbers, count);
    if (!__builtin_isfinite(largest))
        return largest;
    return static_cast<float>(largest + log_of_exps(numbers, count, largest));
}

void store(Blend blend, float result, float *out)
{
    *out = blend.beta == 0 ? blend.alpha * result : blend.alpha * result + blend.beta * *out;
}

// The function's values at up to a piece of places along axis 0.
class Values {
    Gathered gathered;
    float room[PIECE];

public:
    const float *numbers;

    Values(const Function &function, const Place &place, const Axes &axes, ptrdiff_t count)
        : gathered(place, axes, count), numbers(function.is_copy ? gathered.arguments[0] : room)
    {
        if (!function.is_copy)
            function.loop({count}, gathered.arguments, room, {});
    }
};

// Sums over the reduced axes up to that one.
float sum_along(const Operation &operation, const Place &place, size_t axis)
{
    const Axes &axes = operation.reduced;
    double sum = 0;
    if (axis > 0) {
        for (ptrdiff_t at = 0; at < axes.size(axis); at++)
            sum += sum_along(operation, place.along(axes, axis, at), axis - 1);
        return static_cast<float>(sum);
    }
    for (ptrdiff_t at = 0; at < axes.size(0); at += PIECE) {
        ptrdiff_t count = std::min(PIECE, axes.size(0) - at);
        Values values(operation.function, place.along(axes, 0, at), axes, count);
        sum += sum_of(values.numbers, count);
    }
    return static_cast<float>(sum);
}

void add_rows(const float *first, ptrdiff_t rows, ptrdiff_t step, ptrdiff_t count, double *sums)
{
    vectorised([=] {
        for (ptrdiff_t row = 0; row < rows; row++)
            each(count, [=, terms = first + row * step](ptrdiff_t i) { sums[i] += terms[i]; });
    });
}

// For results that lie side by side in each of the rows to add, as a dense layer's bias does.
void sum_rows(const Operation &operation)
{
    const Axes &kept = operation.kept;
    const Axes &reduced = operation.reduced;
    ptrdiff_t length = kept.size(0);
    ptrdiff_t width =
        std::clamp(length / 32 * 16, ptrdiff_t{16}, PIECE); // enough for two threads, if it can be
    ptrdiff_t pieces = pieces_in(length, width);
    side_by_side(pieces * kept.count(1), kept.count() * reduced.count(), [&](ptrdiff_t task) {
        ptrdiff_t start = task % pieces * width;
        ptrdiff_t count = std::min(width, length - start);
        Place place = operation.start.at(kept, task / pieces, 1).along(kept, 0, start);
        double room[PIECE];
        double *sums = room;
        std::fill_n(sums, count, 0);
        bool is_plain = operation.function.is_copy && kept.argument_steps[0][0] == 1;
        if (is_plain)
            add_rows(place.arguments[0], reduced.size(0), reduced.argument_steps[0][0], count,
                     sums);
        for (ptrdiff_t row = 0; !is_plain && row < reduced.size(0); row++) {
            Values values(operation.function, place.along(reduced, 0, row), kept, count);
            vector_loop(count, [=, terms = values.numbers](ptrdiff_t i) { sums[i] += terms[i]; });
        }
        for (ptrdiff_t i = 0; i < count; i++)
            store(operation.blend, static_cast<float>(sums[i]), place.along(kept, 0, i).out);
    });
}

template <class Reduce> void each_result(const Operation &operation, Reduce reduce)
{
    ptrdiff_t results = operation.kept.count();
    side_by_side(results, results * operation.reduced.count(), [&](ptrdiff_t number) {
        Place place = operation.start.at(operation.kept, number);
        store(operation.blend, reduce(place), place.out);
    });
}

} // namespace

bool reduce_elements(const Operation &operation, Reduction reduction)
{
    const Axes &reduced = operation.reduced;
    ptrdiff_t length = reduced.size(0);
    bool is_along_memory = reduced.argument_steps[0][0] == 1;
    if (reduction == Reduction::SUM) {
        if (reduced.rank == 1 && !is_along_memory && operation.kept.size(0) >= 8) {
            sum_rows(operation);
            return true;
        }
        if (length < SHORTEST_SUM)
            return false;
        each_result(operation, [&](const Place &place) {
            return sum_along(operation, place, reduced.rank - 1);
        });
        return true;
    }
    if (!operation.function.is_copy || reduced.rank != 1 || !is_along_memory)
        return false;
    auto reduce = reduction == Reduction::MAX ? largest_of : log_sum_of;
    each_result(operation, [&](const Place &place) { return reduce(place.arguments[0], length); });
    return true;
}

void log_softmax(ptrdiff_t samples, ptrdiff_t width, const float *x, float *y)
{
    side_by_side(samples, samples * width, [&](ptrdiff_t sample) {
        const float *scores = x + sample * width;
        float *out = y + sample * width;
        float largest = largest_of(scores, width);
        auto rest = static_cast<float>(log_of_exps(scores, width, largest));
        vector_loop(width, [=](ptrdiff_t i) { out[i] = scores[i] - largest - rest; });
    });
}

} // namespace kernels
