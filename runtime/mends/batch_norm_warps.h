// CNTK's own batch normalisation on a GPU adds up a warp's lanes as if each had data. With small maps
// or few samples some have none, and what is read from them is undefined. Those cases are computed
// here, by CNTK's general operations on tensors. cuDNN's engine has no such fault.
#pragma once
#include "../engine/batch_norm.h"
#include "nodes.h"
#include <cmath>
#include <typeinfo>

constexpr size_t LANES = 32, SAMPLES_IN_A_WARP = 4, SAMPLES_IN_A_BLOCK = 16;

// An argument called `each` has one number for each channel. The others have the batch's shape.
template <class T> struct Channels {
    size_t count, plane, samples;

    Channels(const Matrix<T> &x, const Matrix<T> &each)
        : count(each.GetNumRows()), plane(x.GetNumRows() / count), samples(x.GetNumCols()) {}

    bool leave_lanes_idle() const
    {
        return (plane > 1 && plane < LANES) || (samples < SAMPLES_IN_A_BLOCK && samples % SAMPLES_IN_A_WARP);
    }

    // result = kept * result + factor * op(all, each)
    void apply(T kept, T factor, ElementWiseOperator op, const Matrix<T> &all, const Matrix<T> &each, Matrix<T> &result) const
    {
        Steps whole{{1, long(plane), long(plane * count)}, 3}, repeated{{0, 1, 0}, 3};
        result.TensorOp(kept, all, each, factor, op, SUM, {}, {{plane, count, samples}, 3}, {whole, repeated, whole}, {}, {});
    }

    // each = factor * the sum over its channel of op(a, b). MAX of one matrix with itself gives its plain sum.
    void sum(T factor, ElementWiseOperator op, const Matrix<T> &a, const Matrix<T> &b, Matrix<T> &each) const
    {
        Steps across{{long(plane)}, 1}, next{{1}, 1}, within{{1, long(plane * count)}, 2}, same{{0, 0}, 2};
        each.TensorOp(0, a, b, factor, op, SUM, {}, {{count}, 1}, {across, across, next}, {{plane, samples}, 2}, {within, within, same});
    }
};

// An engine's class is named by the type information that comes before its table of methods.
inline bool is_cntks_own(const void *engine)
{
    return std::strstr((*(const std::type_info *const *const *)engine)[-1]->name(), "CntkBatchNormEngine");
}

template <class T> void forward_in_any_warps(BatchNormEngine<T, T> *engine, FORWARD_PARAMETERS(T))
{
    auto original = cntks<&BatchNormEngine<T, T>::Forward>();
    Channels<T> channels(x, scale);
    if (x.GetDeviceId() == CPU || !is_cntks_own(engine) || (averaging == 0 && blending == 1) || !channels.leave_lanes_idle())
        return (engine->*original)(x, scale, bias, only_infers, averaging, blending, running_mean, running_variance, y, epsilon,
                                 mean, inverse_deviation);
    double n = channels.plane * channels.samples;
    Like<T> own_mean(scale), own_variance(scale);
    channels.sum(1 / n, MAX, x, x, own_mean);
    channels.apply(0, 1, DIFFERENCE, x, own_mean, y);
    channels.sum(1 / n, PRODUCT, y, y, own_variance);

    OnHost<T> means(own_mean), variances(own_variance), old_means(running_mean), old_variances(running_variance);
    std::vector<T> new_means, new_variances, used_means, used_variances;
    for (size_t c = 0; c < channels.count; c++) {
        new_means.push_back(averaging * means[c] + (1 - averaging) * old_means[c]);
        new_variances.push_back(averaging * variances[c] * n / std::max(n - 1, 1.0) + (1 - averaging) * old_variances[c]);
        double inverse = (1 - blending) / std::sqrt(variances[c] + epsilon) + blending / std::sqrt(new_variances[c] + epsilon);
        used_means.push_back((1 - blending) * means[c] + blending * new_means[c]);
        used_variances.push_back(1 / (inverse * inverse) - epsilon);
    }
    running_mean.AssignValuesOf(Like<T>(running_mean, new_means));
    running_variance.AssignValuesOf(Like<T>(running_variance, new_variances));
    // Told to go by the running statistics alone, CNTK adds nothing up.
    Like<T> used_mean(running_mean, used_means), used_variance(running_variance, used_variances);
    (engine->*original)(x, scale, bias, false, 0, 1, used_mean, used_variance, y, epsilon, mean, inverse_deviation);
}

template <class T> void backward_in_any_warps(BatchNormEngine<T, T> *engine, BACKWARD_PARAMETERS(T))
{
    Channels<T> channels(x, scale);
    if (x.GetDeviceId() == CPU || !is_cntks_own(engine) || !channels.leave_lanes_idle())
        return (engine->*cntks<&BatchNormEngine<T, T>::Backward>())(x, dy, dx, scale, blending, mean, inverse_deviation, dscale, dbias, adds);
    Like<T> normal(x), inner(x);
    channels.apply(0, 1, DIFFERENCE, x, mean, inner);
    channels.apply(0, 1, PRODUCT, inner, inverse_deviation, normal);
    channels.sum(1, MAX, dy, dy, dbias);
    channels.sum(1, PRODUCT, dy, normal, dscale);

    // dx = scale * inverse_deviation * (dy - share * (normal * dscale + dbias)). Two buffers take turns.
    T share = (1 - blending) / (channels.plane * channels.samples);
    channels.apply(0, 1, PRODUCT, normal, dscale, inner);
    channels.apply(0, -share, SUM, inner, dbias, normal);
    Matrix<T>::ScaleAndAdd(1, dy, normal);
    channels.apply(0, 1, PRODUCT, normal, inverse_deviation, inner);
    channels.apply(adds, 1, PRODUCT, inner, scale, dx);
}
