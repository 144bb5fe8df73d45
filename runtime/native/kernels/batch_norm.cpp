#include "kernels/batch_norm.h"
#include "kernels/instructions.h"
#include "kernels/threads.h"
#include <vector>

namespace kernels {
namespace {

// A loop is over one channel of one sample, and takes that channel's value. But where a channel has
// a single number, it is over all the channels, and takes an array.
template <class T> T at(T value, ptrdiff_t) { return value; }
template <class T> T at(const T *values, ptrdiff_t i) { return values[i]; }

// Calls work with a start, a count, and what picks the loop's own part out of an array by channel.
template <class T, class Work> void each_part(const Normaliser<T> &batch, Work work)
{
    ptrdiff_t channels = batch.channels;
    ptrdiff_t numbers = batch.samples * channels * batch.plane;
    if (batch.plane == 1) {
        side_by_side(batch.samples, numbers, [&](ptrdiff_t sample) {
            work(sample * channels, channels, [](const T *all) { return all; });
        });
    } else {
        side_by_side(batch.samples * channels, numbers, [&](ptrdiff_t n) {
            work(n * batch.plane, batch.plane, [&](const T *all) { return all[n % channels]; });
        });
    }
}

// Numbers, and the centre of each channel, which is taken from them before they are added up.
template <class T> struct Centred {
    const T *numbers;
    const T *centres;
};

struct Sums {
    double of_a = 0;
    double of_products = 0;
};

template <class T> Sums sum_plane(const T *a, T a_centre, const T *b, T b_centre, ptrdiff_t count)
{
    constexpr ptrdiff_t WIDTH = sizeof(Lanes<T>) / sizeof(T);
    Sums sums;
    ptrdiff_t i = 0;
    while (count - i >= 2 * WIDTH) {
        Lanes<T> of_a[2] = {}; // a float is exact enough for one piece
        Lanes<T> of_products[2] = {};
        for (ptrdiff_t end = std::min(count - 2 * WIDTH + 1, i + PIECE); i < end; i += 2 * WIDTH) {
#pragma GCC unroll 2
            for (ptrdiff_t half = 0; half < 2; half++) {
                Lanes<T> first;
                Lanes<T> second;
                std::memcpy(&first, a + i + half * WIDTH, sizeof first);
                std::memcpy(&second, b + i + half * WIDTH, sizeof second);
                of_a[half] += first - a_centre;
                of_products[half] += (first - a_centre) * (second - b_centre);
            }
        }
        T piece_of_a = 0;
        T piece_of_products = 0;
        for (ptrdiff_t lane = 0; lane < WIDTH; lane++) {
            piece_of_a += (of_a[0] + of_a[1])[lane];
            piece_of_products += (of_products[0] + of_products[1])[lane];
        }
        sums.of_a += piece_of_a;
        sums.of_products += piece_of_products;
    }
    for (; i < count; i++) {
        sums.of_a += a[i] - a_centre;
        sums.of_products += (a[i] - a_centre) * (b[i] - b_centre);
    }
    return sums;
}

// For channels of a single number.
template <class T>
std::vector<Sums> sum_rows(ptrdiff_t samples, ptrdiff_t channels, Centred<T> a, Centred<T> b)
{
    constexpr ptrdiff_t WIDTH = 256;
    std::vector<Sums> sums(channels);
    side_by_side(pieces_in(channels, WIDTH), samples * channels, [&](ptrdiff_t piece) {
        ptrdiff_t first = piece * WIDTH;
        for (ptrdiff_t row = 0; row < samples * channels; row += channels) {
            vector_loop(std::min(WIDTH, channels - first), [=, all = sums.data()](ptrdiff_t i) {
                ptrdiff_t c = first + i;
                T from_a = a.numbers[row + c] - a.centres[c];
                all[c].of_a += from_a;
                all[c].of_products += from_a * (b.numbers[row + c] - b.centres[c]);
            });
        }
    });
    return sums;
}

// Gives each channel's sums over the first samples.
template <class T>
std::vector<Sums> sum(const Normaliser<T> &batch, ptrdiff_t samples, Centred<T> a, Centred<T> b)
{
    ptrdiff_t channels = batch.channels;
    ptrdiff_t plane = batch.plane;
    if (plane == 1)
        return sum_rows(samples, channels, a, b);

    // Each thread keeps to the samples that its cache has from the node before.
    std::vector<Sums> sums(std::max(samples, ptrdiff_t{1}) * channels);
    side_by_side(samples * channels, samples * channels * plane, [&](ptrdiff_t n) {
        ptrdiff_t c = n % channels;
        sums[n] = vectorised([&] {
            ptrdiff_t start = n * plane;
            return sum_plane(a.numbers + start, a.centres[c], b.numbers + start, b.centres[c],
                             plane);
        });
    });
    for (ptrdiff_t n = channels; n < samples * channels; n++) {
        sums[n % channels].of_a += sums[n].of_a;
        sums[n % channels].of_products += sums[n].of_products;
    }
    sums.resize(channels);
    return sums;
}

struct Moments {
    double mean = 0;
    double variance = 0;
};

template <class T> std::vector<Moments> moments_of(const Normaliser<T> &batch, const T *x)
{
    // The first samples give a centre, around which the squares lose no precision.
    std::vector<T> centres(batch.channels);
    Centred<T> centred{x, centres.data()};
    ptrdiff_t first = std::min(batch.samples, 1 + PIECE / batch.plane);
    std::vector<Sums> sums = sum(batch, first, centred, centred);
    for (ptrdiff_t c = 0; c < batch.channels; c++)
        centres[c] = static_cast<T>(sums[c].of_a / static_cast<double>(first * batch.plane));

    sums = sum(batch, batch.samples, centred, centred);
    auto count = static_cast<double>(batch.samples * batch.plane);
    std::vector<Moments> moments(batch.channels);
    for (ptrdiff_t c = 0; c < batch.channels; c++) {
        double offset = sums[c].of_a / count;
        double variance = sums[c].of_products / count - offset * offset;
        moments[c] = {centres[c] + offset, std::max(variance, 0.0)};
    }
    return moments;
}

double mixed(double weight, double first, double second)
{
    return weight == 0 ? second : weight * first + (1 - weight) * second;
}

} // namespace

template <class T>
void Normaliser<T>::forward(const T *x, const T *scale, const T *bias, double averaging,
                            double epsilon, Statistics<T> running, Statistics<T> used, T *y) const
{
    auto count = static_cast<double>(samples * plane);
    bool measures = (averaging != 0 || blending != 1) && count > 0;
    std::vector<Moments> moments = measures ? moments_of(*this, x) : std::vector<Moments>(channels);
    std::vector<T> factors(channels);
    for (ptrdiff_t c = 0; c < channels; c++) {
        double own_inverse = 0;
        if (measures) {
            double unbiased = moments[c].variance * count / std::max(count - 1, 1.0);
            running.mean[c] = mixed(averaging, moments[c].mean, running.mean[c]);
            running.spread[c] = mixed(averaging, unbiased, running.spread[c]);
            own_inverse = 1 / __builtin_sqrt(moments[c].variance + epsilon);
        }
        double running_inverse = 1 / __builtin_sqrt(running.spread[c] + epsilon);
        used.mean[c] = mixed(blending, running.mean[c], moments[c].mean);
        used.spread[c] = mixed(blending, running_inverse, own_inverse);
        factors[c] = used.spread[c] * scale[c];
    }
    each_part(*this, [&](ptrdiff_t start, ptrdiff_t length, auto own) {
        auto mean = own(used.mean);
        auto factor = own(factors.data());
        auto shift = own(bias);
        vector_loop(length, [=](ptrdiff_t i) {
            y[start + i] = (x[start + i] - at(mean, i)) * at(factor, i) + at(shift, i);
        });
    });
}

template <class T>
void Normaliser<T>::backward(const T *x, const T *dy, const T *scale, Statistics<const T> used,
                             T *dx, bool adds, T *dscale, T *dbias) const
{
    const std::vector<T> zeros(channels);
    std::vector<Sums> sums = sum<T>(*this, samples, {dy, zeros.data()}, {x, used.mean});
    double weight = (1 - blending) / static_cast<double>(samples * plane);
    std::vector<T> factors(channels);
    std::vector<T> slopes(channels);
    std::vector<T> shifts(channels);
    for (ptrdiff_t c = 0; c < channels; c++) {
        dbias[c] = sums[c].of_a;
        dscale[c] = sums[c].of_products * used.spread[c];
        factors[c] = scale[c] * used.spread[c];
        slopes[c] = weight * dscale[c] * used.spread[c];
        shifts[c] = weight * dbias[c];
    }
    each_part(*this, [&](ptrdiff_t start, ptrdiff_t length, auto own) {
        auto mean = own(used.mean);
        auto factor = own(factors.data());
        auto slope = own(slopes.data());
        auto shift = own(shifts.data());
        auto gradient = [=](ptrdiff_t i) {
            T centred = x[start + i] - at(mean, i);
            return at(factor, i) * (dy[start + i] - centred * at(slope, i) - at(shift, i));
        };
        if (adds)
            vector_loop(length, [=](ptrdiff_t i) { dx[start + i] += gradient(i); });
        else
            vector_loop(length, [=](ptrdiff_t i) { dx[start + i] = gradient(i); });
    });
}

template struct Normaliser<float>;
template struct Normaliser<double>;

} // namespace kernels
