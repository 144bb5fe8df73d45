// Chooses what computes a batch normalisation.
//
// - On any device, CNTK counts the gaps between sequences as samples. Here they are left out.
// - On a CPU it is always ours. CNTK keeps the first shape that it sees, ignores the blending, and
//   divides by zero for a single sample.
// - On a GPU, CNTK's own engine adds up a warp's lanes as if each had data. With small maps or few
//   samples some have none, and then general operations serve. cuDNN's engine has no such fault.
#include "kernels/batch_norm.h"
#include "takeovers/batch_norm_channels.h"
#include "takeovers/batch_norm_gaps.h"

namespace {

thread_local const MBLayout *with_gaps = nullptr; // of the node at work, if it has any

template <class T> bool leaves_lanes_idle(const void *engine, const Channels<T> &channels)
{
    constexpr size_t LANES = 32;
    constexpr size_t SAMPLES_IN_A_WARP = 4;
    constexpr size_t SAMPLES_IN_A_BLOCK = 16;
    bool has_small_maps = channels.plane > 1 && channels.plane < LANES;
    bool has_few =
        channels.samples < SAMPLES_IN_A_BLOCK && channels.samples % SAMPLES_IN_A_WARP != 0;
    return layout::class_name_has(engine, "CntkBatchNormEngine") && (has_small_maps || has_few);
}

template <class T>
kernels::Normaliser<T> normaliser_for(const Matrix<T> &x, const Matrix<T> &scale, double blending)
{
    auto channels = static_cast<ptrdiff_t>(count_of(scale));
    auto size = static_cast<ptrdiff_t>(x.GetNumRows());
    if (!is_dense_on_cpu(x) || size % channels != 0) {
        refuse({},
               "batch normalization has %td scales, and needs dense samples whose size is a "
               "multiple of that, not %td",
               channels, size);
    }
    return {static_cast<ptrdiff_t>(x.GetNumCols()), channels, size / channels, blending};
}

// The arguments of the engine's Forward, but for the batch.
template <class T> struct ForwardPass {
    BatchNormEngine<T, T> *engine;
    const Matrix<T> &scale;
    const Matrix<T> &bias;
    bool only_infers;
    double averaging;
    double blending;
    double epsilon;
    Matrix<T> &running_mean;
    Matrix<T> &running_variance;
    Matrix<T> &mean;
    Matrix<T> &inverse_deviation;

    void run(const Matrix<T> &x, Matrix<T> &y) const
    {
        bool measures = averaging != 0 || blending != 1;
        if (x.GetDeviceId() == CPU) {
            on_cpu(x, y);
        } else if (measures && leaves_lanes_idle(engine, Channels<T>(x, scale))) {
            by_general_operations(x, y);
        } else {
            cntks<&BatchNormEngine<T, T>::Forward>(engine, x, scale, bias, only_infers, averaging,
                                                   blending, running_mean, running_variance, y,
                                                   epsilon, mean, inverse_deviation);
        }
    }

    void on_cpu(const Matrix<T> &x, Matrix<T> &y) const
    {
        size_t channels = count_of(scale);
        if (count_of(bias) != channels || count_of(running_mean) != channels ||
            count_of(running_variance) != channels)
            refuse({}, "batch normalization needs as many biases and statistics as its %zu scales",
                   channels);
        std::vector<T> means(channels);
        std::vector<T> inverses(channels);
        kernels::Statistics<T> running{running_mean.Data(), running_variance.Data()};
        kernels::Statistics<T> used{means.data(), inverses.data()};
        kernels::Normaliser<T> normaliser = normaliser_for(x, scale, blending);
        normaliser.forward(x.Data(), scale.Data(), bias.Data(), averaging, epsilon, running, used,
                           y.Data());
        if (!only_infers) {
            mean.SetValue(channels, 1, CPU, means.data());
            inverse_deviation.SetValue(channels, 1, CPU, inverses.data());
        }
    }

    void by_general_operations(const Matrix<T> &x, Matrix<T> &y) const
    {
        Channels<T> channels(x, scale);
        auto count = static_cast<double>(channels.plane * channels.samples);
        Like<T> own_mean(scale);
        Like<T> own_variance(scale);
        channels.sum(1 / count, MAX, x, x, own_mean);
        channels.apply(0, 1, DIFFERENCE, x, own_mean, y);
        channels.sum(1 / count, PRODUCT, y, y, own_variance);

        OnHost<T> means(own_mean);
        OnHost<T> variances(own_variance);
        OnHost<T> old_means(running_mean);
        OnHost<T> old_variances(running_variance);
        std::vector<T> new_means(channels.count);
        std::vector<T> new_variances(channels.count);
        std::vector<T> used_means(channels.count);
        std::vector<T> used_variances(channels.count);
        for (size_t c = 0; c < channels.count; c++) {
            double unbiased = variances[c] * count / std::max(count - 1, 1.0);
            new_means[c] = averaging * means[c] + (1 - averaging) * old_means[c];
            new_variances[c] = averaging * unbiased + (1 - averaging) * old_variances[c];
            double inverse = (1 - blending) / __builtin_sqrt(variances[c] + epsilon) +
                             blending / __builtin_sqrt(new_variances[c] + epsilon);
            used_means[c] = (1 - blending) * means[c] + blending * new_means[c];
            used_variances[c] = 1 / (inverse * inverse) - epsilon;
        }
        running_mean.AssignValuesOf(Like<T>(running_mean, new_means));
        running_variance.AssignValuesOf(Like<T>(running_variance, new_variances));

        // Told to go by the running statistics alone, CNTK adds nothing up.
        Like<T> used_mean(running_mean, used_means);
        Like<T> used_variance(running_variance, used_variances);
        cntks<&BatchNormEngine<T, T>::Forward>(engine, x, scale, bias, false, 0, 1, used_mean,
                                               used_variance, y, epsilon, mean, inverse_deviation);
    }
};

// The same for its Backward.
template <class T> struct BackwardPass {
    BatchNormEngine<T, T> *engine;
    const Matrix<T> &scale;
    double blending;
    const Matrix<T> &mean;
    const Matrix<T> &inverse_deviation;
    Matrix<T> &dscale;
    Matrix<T> &dbias;

    void run(const Matrix<T> &x, const Matrix<T> &dy, Matrix<T> &dx, bool adds) const
    {
        if (x.GetDeviceId() == CPU) {
            kernels::Statistics<const T> used{mean.Data(), inverse_deviation.Data()};
            kernels::Normaliser<T> normaliser = normaliser_for(x, scale, blending);
            normaliser.backward(x.Data(), dy.Data(), scale.Data(), used, dx.Data(), adds,
                                dscale.Data(), dbias.Data());
        } else if (leaves_lanes_idle(engine, Channels<T>(x, scale))) {
            by_general_operations(x, dy, dx, adds);
        } else {
            cntks<&BatchNormEngine<T, T>::Backward>(engine, x, dy, dx, scale, blending, mean,
                                                    inverse_deviation, dscale, dbias, adds);
        }
    }

    // dx = scale * inverse_deviation * (dy - share * (normal * dscale + dbias))
    void by_general_operations(const Matrix<T> &x, const Matrix<T> &dy, Matrix<T> &dx,
                               bool adds) const
    {
        Channels<T> channels(x, scale);
        Like<T> first(x); // these two take turns
        Like<T> second(x);
        channels.apply(0, 1, DIFFERENCE, x, mean, first);
        channels.apply(0, 1, PRODUCT, first, inverse_deviation, second);
        channels.sum(1, MAX, dy, dy, dbias);
        channels.sum(1, PRODUCT, dy, second, dscale);

        T share = (1 - blending) / static_cast<double>(channels.plane * channels.samples);
        channels.apply(0, 1, PRODUCT, second, dscale, first);
        channels.apply(0, -share, SUM, first, dbias, second);
        Matrix<T>::ScaleAndAdd(1, dy, second);
        channels.apply(0, 1, PRODUCT, second, inverse_deviation, first);
        channels.apply(adds ? 1 : 0, 1, PRODUCT, first, scale, dx);
    }
};

} // namespace

namespace Microsoft::MSR::CNTK {

template <class T> void BatchNormalizationNode<T>::ForwardPropNonLooping()
{
    Meanwhile<const MBLayout *> told(with_gaps, this->has_gaps() ? this->sequences() : nullptr);
    cntks<&BatchNormalizationNode::ForwardPropNonLooping>(this);
}

template <class T> void BatchNormalizationNode<T>::BackpropToNonLooping(size_t input)
{
    Meanwhile<const MBLayout *> told(with_gaps, this->has_gaps() ? this->sequences() : nullptr);
    cntks<&BatchNormalizationNode::BackpropToNonLooping>(this, input);
}

template <class T, class Statistic>
void BatchNormEngine<T, Statistic>::Forward(In x, In scale, In bias, bool only_infers,
                                            double averaging, double blending, Out running_mean,
                                            Out running_variance, Out y, double epsilon, Out mean,
                                            Out inverse_deviation)
{
    ForwardPass<T> pass{this,
                        scale,
                        bias,
                        only_infers,
                        averaging,
                        blending,
                        epsilon,
                        running_mean,
                        running_variance,
                        mean,
                        inverse_deviation};
    if (!with_gaps || only_infers)
        return pass.run(x, y);
    RealColumns<T> real(*with_gaps, x);
    std::unique_ptr<Matrix<T>> real_x = real.of(x);
    Like<T> real_y(*real_x);
    pass.run(*real_x, real_y);
    real.put_back(real_y, false, y);
}

template <class T, class Statistic>
void BatchNormEngine<T, Statistic>::Backward(In x, In dy, Out dx, In scale, double blending,
                                             In mean, In inverse_deviation, Out dscale, Out dbias,
                                             bool adds)
{
    BackwardPass<T> pass{this, scale, blending, mean, inverse_deviation, dscale, dbias};
    if (!with_gaps)
        return pass.run(x, dy, dx, adds);
    RealColumns<T> real(*with_gaps, x);
    std::unique_ptr<Matrix<T>> real_x = real.of(x);
    Like<T> real_dx(*real_x);
    pass.run(*real_x, *real.of(dy), real_dx, false);
    real.put_back(real_dx, adds, dx);
}

template struct BatchNormalizationNode<float>;
template struct BatchNormalizationNode<double>;
template struct BatchNormEngine<float, float>;
template struct BatchNormEngine<double, double>;

} // namespace Microsoft::MSR::CNTK
