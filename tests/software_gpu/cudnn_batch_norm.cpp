// cuDNN's batch normalisation.
#include "cudnn.h"

// The samples, each with the number of the mean that it belongs to.
struct Batch {
    Values x;
    std::vector<size_t> group;
    double group_size, epsilon;
    Values mean, variance;

    Batch(unsigned mode, const Tensor &input, const void *data, const Tensor &statistics, double epsilon)
        : x(input.read(data)), group_size(input.count() / statistics.count()), epsilon(epsilon),
          mean(statistics.count()), variance(mean)
    {
        Ints wanted = input.sizes;
        REQUIRE(mode <= 2 && (wanted.size() == 4 || wanted.size() == 5) && epsilon >= 1e-5, BAD_PARAM);
        wanted[0] = 1;
        std::fill(wanted.begin() + (mode == 0 ? wanted.size() : 2), wanted.end(), 1);
        REQUIRE(statistics.sizes == wanted && statistics.type == (input.type == HALF ? FLOAT : input.type), BAD_PARAM);
        for_each_index(input.sizes, [&](const Ints &index) { group.push_back(statistics.place(index)); });
        for (size_t at = 0; at < x.size(); at++)
            mean[group[at]] += x[at] / group_size;
        for (size_t at = 0; at < x.size(); at++)
            variance[group[at]] += std::pow(x[at] - mean[group[at]], 2) / group_size;
    }

    Values inverse_deviations() const
    {
        Values found;
        for (double each : variance)
            found.push_back(1 / std::sqrt(each + epsilon));
        return found;
    }

    Values normalised(const Values &scale, const Values &bias) const
    {
        Values y, inverse = inverse_deviations();
        for (size_t at = 0; at < x.size(); at++)
            y.push_back(scale[group[at]] * (x[at] - mean[group[at]]) * inverse[group[at]] + bias[group[at]]);
        return y;
    }
};

API cudnnBatchNormalizationForwardInference(Handle *handle, unsigned mode, void *alpha, void *beta, Tensor *x,
                                            void *x_data, Tensor *y, void *y_data, Tensor *statistics, void *scale,
                                            void *bias, void *mean, void *variance, double epsilon)
{
    return call(__func__, handle, [&] {
        REQUIRE(x->sizes == y->sizes, BAD_PARAM);
        Batch batch(mode, *x, x_data, *statistics, epsilon);
        batch.mean = statistics->read(mean), batch.variance = statistics->read(variance);
        y->write(y_data, batch.normalised(statistics->read(scale), statistics->read(bias)), alpha, beta);
    });
}

static void move_towards(const Tensor &statistics, void *running, Values values, double correction, double factor)
{
    Values old = statistics.read(running);
    for (size_t at = 0; at < values.size(); at++)
        values[at] = (1 - factor) * old[at] + factor * correction * values[at];
    statistics.write(running, values, nullptr, nullptr);
}

API cudnnBatchNormalizationForwardTraining(Handle *handle, unsigned mode, void *alpha, void *beta, Tensor *x,
                                           void *x_data, Tensor *y, void *y_data, Tensor *statistics, void *scale,
                                           void *bias, double factor, void *running_mean, void *running_variance,
                                           double epsilon, void *saved_mean, void *saved_inverse)
{
    return call(__func__, handle, [&] {
        REQUIRE(x->sizes == y->sizes && !running_mean == !running_variance && !saved_mean == !saved_inverse, BAD_PARAM);
        Batch batch(mode, *x, x_data, *statistics, epsilon);
        y->write(y_data, batch.normalised(statistics->read(scale), statistics->read(bias)), alpha, beta);
        if (running_mean) {
            move_towards(*statistics, running_mean, batch.mean, 1, factor);
            move_towards(*statistics, running_variance, batch.variance,
                         batch.group_size / std::max(1.0, batch.group_size - 1), factor);
        }
        if (saved_mean) {
            statistics->write(saved_mean, batch.mean, nullptr, nullptr);
            statistics->write(saved_inverse, batch.inverse_deviations(), nullptr, nullptr);
        }
    });
}

API cudnnBatchNormalizationBackward(Handle *handle, unsigned mode, void *alpha, void *beta, void *statistics_alpha,
                                    void *statistics_beta, Tensor *x, void *x_data, Tensor *dy, void *dy_data,
                                    Tensor *dx, void *dx_data, Tensor *statistics, void *scale_data,
                                    void *scale_gradient, void *bias_gradient, double epsilon, void *saved_mean,
                                    void *saved_inverse)
{
    return call(__func__, handle, [&] {
        REQUIRE(x->sizes == dy->sizes && x->sizes == dx->sizes && !saved_mean == !saved_inverse, BAD_PARAM);
        Batch batch(mode, *x, x_data, *statistics, epsilon);
        Values mean = saved_mean ? statistics->read(saved_mean) : batch.mean,
               inverse = saved_mean ? statistics->read(saved_inverse) : batch.inverse_deviations();
        Values scale = statistics->read(scale_data), dys = dy->read(dy_data), dxs(dys.size()), dscale(scale.size()),
               dbias(scale.size());
        auto standardised = [&](size_t at) { return (batch.x[at] - mean[batch.group[at]]) * inverse[batch.group[at]]; };
        for (size_t at = 0; at < dys.size(); at++)
            dbias[batch.group[at]] += dys[at], dscale[batch.group[at]] += dys[at] * standardised(at);
        for (size_t at = 0; at < dys.size(); at++) {
            size_t group = batch.group[at];
            dxs[at] = scale[group] * inverse[group] *
                      (dys[at] - (dbias[group] + standardised(at) * dscale[group]) / batch.group_size);
        }
        dx->write(dx_data, dxs, alpha, beta);
        statistics->write(scale_gradient, dscale, statistics_alpha, statistics_beta);
        statistics->write(bias_gradient, dbias, statistics_alpha, statistics_beta);
    });
}
