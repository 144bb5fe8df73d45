// Dropout, the learners and batch normalisation, against their formulas.
#include "checking.h"
#include "kernels/batch_norm.h"
#include "kernels/dropout.h"
#include "kernels/learners.h"
#include <cmath>
#include <random>

using namespace kernels;

namespace {

void dropout()
{
    std::mt19937_64 generator(integer(0, 1000));
    generator.discard(integer(0, 700));
    Twister twister;
    static_assert(sizeof twister == sizeof generator);
    std::memcpy(&twister, static_cast<void *>(&generator), sizeof twister);
    float rate = static_cast<float>(integer(1, 9)) / 10;
    for (int call = 0; call < 3; call++) {
        std::vector<float> mask(width_up_to(2049));
        draw_mask(twister, rate, 2, static_cast<long>(mask.size()), mask.data());
        for (float kept : mask) {
            auto drawn = static_cast<float>(static_cast<double>(generator()) * 0x1p-64);
            require("the mask", kept == (drawn <= rate ? 0 : 2));
        }
    }
}

void counting_draws()
{
    std::mt19937_64 generator(integer(0, 1000));
    Twister states[2];
    long count = 0;
    for (Twister &state : states) {
        count = pick({0, 1, 311, 312, 313, 5000});
        generator.discard(count);
        std::memcpy(&state, static_cast<void *>(&generator), sizeof state);
    }
    require("the count", draws_between(states[0], states[1]) == static_cast<size_t>(count));
}

void learners()
{
    long count = width_up_to(2049) * pick({1, 17});
    std::vector<double> gradient = numbers(count);
    std::vector<double> smoothed = numbers(count);
    std::vector<double> weights = numbers(count);
    std::vector<double> variance(count, 0.5);
    std::vector<float> own_gradient = as<float>(gradient);
    std::vector<float> own_smoothed = as<float>(smoothed);
    std::vector<float> own_weights = as<float>(weights);
    std::vector<float> own_variance = as<float>(variance);

    Momentum<float>{0.5, 0.75, 0.25}.step(count, own_gradient.data(), own_smoothed.data(),
                                          own_weights.data());
    Adam<float>{0.5, 0.75, 0.875, 2, 0.125, 0.25}.step(
        count, own_gradient.data(), own_variance.data(), own_smoothed.data(), own_weights.data());
    for (long i = 0; i < count; i++) {
        smoothed[i] = 0.75 * smoothed[i] + 0.25 * 0.5 * gradient[i];
        weights[i] -= smoothed[i];
        variance[i] = 0.875 * variance[i] + 0.125 * gradient[i] * gradient[i];
        smoothed[i] = 0.75 * smoothed[i] + 0.25 * gradient[i];
        weights[i] -= 0.5 * 2 * smoothed[i] / (std::sqrt(variance[i]) + 0.125);
    }
    require_close("the weights", as<double>(own_weights), weights, 1e-6);
}

template <class T> void normalising()
{
    constexpr double EPSILON = 0.01;
    long plane = pick({1, width_up_to(2049)});
    long channels = width_up_to(4100 / plane);
    long samples = integer(1, 9);
    long count = samples * channels * plane;
    std::vector<double> x = numbers(count);
    std::vector<double> dy = numbers(count);
    std::vector<double> scale = numbers(channels);
    std::vector<double> bias = numbers(channels);
    auto mean_by_channel = [&](auto term) {
        std::vector<double> means(channels);
        for (long i = 0; i < count; i++)
            means[i / plane % channels] +=
                term(i, i / plane % channels) / static_cast<double>(samples * plane);
        return means;
    };
    auto mean = mean_by_channel([&](long i, long) { return x[i]; });
    auto variance =
        mean_by_channel([&](long i, long c) { return (x[i] - mean[c]) * (x[i] - mean[c]); });
    auto normal = [&](long i, long c) {
        return (x[i] - mean[c]) / std::sqrt(variance[c] + EPSILON);
    };
    auto of_dy = mean_by_channel([&](long i, long) { return dy[i]; });
    auto of_product = mean_by_channel([&](long i, long c) { return dy[i] * normal(i, c); });
    bool adds = pick({0, 1}) == 1;
    std::vector<double> y(count);
    std::vector<double> dx(count);
    for (long i = 0; i < count; i++) {
        long c = i / plane % channels;
        y[i] = normal(i, c) * scale[c] + bias[c];
        double inner = dy[i] - of_dy[c] - normal(i, c) * of_product[c];
        dx[i] = scale[c] * inner / std::sqrt(variance[c] + EPSILON) + (adds ? 1 : 0);
    }

    std::vector<std::vector<T>> by_channel(6, std::vector<T>(channels));
    Statistics<T> running{by_channel[0].data(), by_channel[1].data()};
    Statistics<T> used{by_channel[2].data(), by_channel[3].data()};
    std::vector<T> own_y(count);
    std::vector<T> own_dx(count, 1);
    Normaliser<T> normaliser{samples, channels, plane, 0};
    normaliser.forward(as<T>(x).data(), as<T>(scale).data(), as<T>(bias).data(), 1, EPSILON,
                       running, used, own_y.data());
    normaliser.backward(as<T>(x).data(), as<T>(dy).data(), as<T>(scale).data(),
                        {used.mean, used.spread}, own_dx.data(), adds, by_channel[4].data(),
                        by_channel[5].data());
    require_close("the running mean", as<double>(by_channel[0]), mean, 1e-5);
    require_close("y", as<double>(own_y), y, 1e-5);
    require_close("dx", as<double>(own_dx), dx, 1e-5);
}

const Test TESTS[] = {{"dropout", dropout, 30},
                      {"counting draws", counting_draws, 60},
                      {"learners", learners, 30},
                      {"normalising floats", normalising<float>, 40},
                      {"normalising doubles", normalising<double>, 20}};

} // namespace
