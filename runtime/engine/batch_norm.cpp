// Batch normalisation on a CPU, by the formulas of CNTK's GPU code. Its CPU code keeps the first
// shape that it sees, ignores the blending, and divides by zero for a single sample.
#include "batch_norm.h"
#include "loops.h"
#include <cmath>

namespace {

// Each loop is over one channel of one sample. Where a channel has a single number, it is over many
// channels, and then takes an array where it otherwise takes one value.
template <class T> INLINE T at(T value, long) { return value; }
template <class T> INLINE T at(T *values, long i) { return values[i]; }

// Adds up a, and a times b, each less its centre.
template <class T> VECTORISED void sum_plane(const T *a, T a_centre, const T *b, T b_centre, long count, double &sum, double &products)
{
    constexpr long WIDTH = sizeof(Lanes<T>) / sizeof(T);
    long i = 0;
    while (count - i >= 2 * WIDTH) {
        Lanes<T> own_sums[2] = {}, own_products[2] = {}; // a float is exact enough for one piece
        for (long end = std::min(count - 2 * WIDTH + 1, i + PIECE); i < end;)
#pragma GCC unroll 2
            for (int half = 0; half < 2; half++, i += WIDTH) {
                Lanes<T> first, second;
                std::memcpy(&first, a + i, sizeof first), std::memcpy(&second, b + i, sizeof second);
                own_sums[half] += first - a_centre, own_products[half] += (first - a_centre) * (second - b_centre);
            }
        T piece_sum = 0, piece_products = 0;
        for (long lane = 0; lane < WIDTH; lane++)
            piece_sum += (own_sums[0] + own_sums[1])[lane], piece_products += (own_products[0] + own_products[1])[lane];
        sum += piece_sum, products += piece_products;
    }
    for (; i < count; i++)
        sum += a[i] - a_centre, products += (a[i] - a_centre) * (b[i] - b_centre);
}

template <class T> VECTORISED void sum_row(const T *a, const T *a_centre, const T *b, const T *b_centre, long count, double *sum, double *products)
{
    EACH(i, count) sum[i] += a[i] - a_centre[i], products[i] += (a[i] - a_centre[i]) * (b[i] - b_centre[i]);
}

template <class T, class Each> VECTORISED void scale_and_shift(const T *x, Each mean, Each factor, Each bias, long count, T *y)
{
    EACH(i, count) y[i] = (x[i] - at(mean, i)) * at(factor, i) + at(bias, i);
}

template <class T, class Each>
VECTORISED void input_gradient(const T *x, const T *dy, Each mean, Each factor, Each slope, Each shift, long count, bool adds, T *dx)
{
    if (adds) {
        EACH(i, count) dx[i] += at(factor, i) * (dy[i] - (x[i] - at(mean, i)) * at(slope, i) - at(shift, i));
    } else {
        EACH(i, count) dx[i] = at(factor, i) * (dy[i] - (x[i] - at(mean, i)) * at(slope, i) - at(shift, i));
    }
}

template <class T> struct Batch {
    long samples, channels, plane;
    std::vector<double> sums, products;

    Batch(const Matrix<T> &x, const Matrix<T> &scale) : samples(x.GetNumCols()), channels(scale.count()), plane(x.GetNumRows() / channels)
    {
        if (!x.is_dense_on_cpu() || x.GetNumRows() % channels)
            refuse({}, "batch normalization has %ld scales, and needs dense samples whose size is a multiple of that, not %zu",
                   channels, x.GetNumRows());
    }
    long count() const { return samples * plane; } // of one channel

    // Over that many of the samples. Each thread keeps to the samples that its cache has from the node before.
    void sum(long used, const T *a, const T *a_centre, const T *b, const T *b_centre)
    {
        constexpr long WIDTH = 256;
        sums.assign(channels * (plane == 1 ? 1 : used), 0), products = sums;
        if (plane == 1)
            return side_by_side((channels + WIDTH - 1) / WIDTH, used * channels, [&](long piece) {
                for (long c = piece * WIDTH, at = c; at < used * channels; at += channels)
                    sum_row(a + at, a_centre + c, b + at, b_centre + c, std::min(WIDTH, channels - c), &sums[c], &products[c]);
            });
        side_by_side(used * channels, used * channels * plane, [&](long n) {
            sum_plane(a + n * plane, a_centre[n % channels], b + n * plane, b_centre[n % channels], plane, sums[n], products[n]);
        });
        for (long n = channels; n < used * channels; n++)
            sums[n % channels] += sums[n], products[n % channels] += products[n];
    }

    // Calls work with a start, a count, and what picks the channel's own values out of an array.
    template <class Work> void each_part(Work work) const
    {
        if (plane == 1)
            side_by_side(samples, samples * channels, [&](long n) { work(n * channels, channels, [](const T *all) { return all; }); });
        else
            side_by_side(samples * channels, count() * channels,
                         [&](long n) { work(n * plane, plane, [&](const T *all) { return all[n % channels]; }); });
    }
};

} // namespace

template <class T> static void normalise_on_cpu(FORWARD_PARAMETERS(T))
{
    Batch<T> batch(x, scale);
    std::vector<T> centre(batch.channels), inverse(batch.channels), factor(batch.channels);
    T *in = x.Data(), *out = y.Data(), *kept_mean = running_mean.Data(), *kept_variance = running_variance.Data();
    const T *scales = scale.Data(), *biases = bias.Data();
    bool measures = (averaging != 0 || blending != 1) && batch.count();
    if (measures) { // the first samples give a centre, around which the squares lose no precision
        long first = std::min(batch.samples, 1 + PIECE / batch.plane);
        batch.sum(first, in, &centre[0], in, &centre[0]);
        for (long c = 0; c < batch.channels; c++)
            centre[c] = batch.sums[c] / (first * batch.plane);
        batch.sum(batch.samples, in, &centre[0], in, &centre[0]);
    }
    for (long c = 0, n = batch.count(); c < batch.channels; c++) {
        double own_mean = 0, own_inverse = 0;
        if (measures) {
            double offset = batch.sums[c] / n, variance = std::max(batch.products[c] / n - offset * offset, 0.0);
            own_mean = centre[c] + offset, own_inverse = 1 / std::sqrt(variance + epsilon);
            kept_mean[c] = averaging * own_mean + (1 - averaging) * kept_mean[c];
            kept_variance[c] = averaging * variance * n / std::max(n - 1, 1L) + (1 - averaging) * kept_variance[c];
        }
        centre[c] = blending ? blending * kept_mean[c] + (1 - blending) * own_mean : own_mean;
        inverse[c] = blending ? blending / std::sqrt(kept_variance[c] + epsilon) + (1 - blending) * own_inverse : own_inverse;
        factor[c] = inverse[c] * scales[c];
    }
    batch.each_part([&](long start, long count, auto own) {
        scale_and_shift(in + start, own(&centre[0]), own(&factor[0]), own(biases), count, out + start);
    });
    if (!only_infers) {
        mean.SetValue(batch.channels, 1, CPU, &centre[0]);
        inverse_deviation.SetValue(batch.channels, 1, CPU, &inverse[0]);
    }
}

template <class T> static void normalise_backward_on_cpu(BACKWARD_PARAMETERS(T))
{
    Batch<T> batch(x, scale);
    std::vector<T> factor(batch.channels), slope(batch.channels), shift(batch.channels);
    const T *in = x.Data(), *above = dy.Data(), *centre = mean.Data(), *inverse = inverse_deviation.Data(), *scales = scale.Data();
    T *out = dx.Data(), *scale_gradient = dscale.Data(), *bias_gradient = dbias.Data();
    batch.sum(batch.samples, above, &shift[0], in, centre); // the shifts are still zeros
    for (long c = 0; c < batch.channels; c++) {
        double weight = (1 - blending) / batch.count();
        bias_gradient[c] = batch.sums[c], scale_gradient[c] = batch.products[c] * inverse[c];
        factor[c] = scales[c] * inverse[c];
        slope[c] = weight * scale_gradient[c] * inverse[c], shift[c] = weight * bias_gradient[c];
    }
    batch.each_part([&](long start, long count, auto own) {
        input_gradient(in + start, above + start, own(centre), own(&factor[0]), own(&slope[0]), own(&shift[0]), count, adds, out + start);
    });
}

template <class T, class Statistic> void BatchNormEngine<T, Statistic>::Forward(FORWARD_PARAMETERS(T))
{
    if (x.GetDeviceId() == CPU)
        return normalise_on_cpu(x, scale, bias, only_infers, averaging, blending, running_mean, running_variance, y, epsilon, mean, inverse_deviation);
    (this->*cntks<&BatchNormEngine::Forward>())(x, scale, bias, only_infers, averaging, blending, running_mean, running_variance, y, epsilon, mean, inverse_deviation);
}

template <class T, class Statistic> void BatchNormEngine<T, Statistic>::Backward(BACKWARD_PARAMETERS(T))
{
    if (x.GetDeviceId() == CPU)
        return normalise_backward_on_cpu(x, dy, dx, scale, blending, mean, inverse_deviation, dscale, dbias, adds);
    (this->*cntks<&BatchNormEngine::Backward>())(x, dy, dx, scale, blending, mean, inverse_deviation, dscale, dbias, adds);
}

#define EMIT(T) template struct Microsoft::MSR::CNTK::BatchNormEngine<T, T>;
FOR_BOTH_TYPES(EMIT)
