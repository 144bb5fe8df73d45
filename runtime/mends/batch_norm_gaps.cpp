// Batch normalisation counts the gaps between sequences as samples of zeros. Here it is given the
// real columns alone.
#include "batch_norm_warps.h"

#pragma GCC visibility push(default)
namespace Microsoft::MSR::CNTK {
template <class T> struct BatchNormalizationNode : Node<T> {
    void ForwardPropNonLooping();
    void BackpropToNonLooping(size_t input);
};
} // namespace Microsoft::MSR::CNTK
#pragma GCC visibility pop

namespace {

template <class T> thread_local const Node<T> *with_gaps;

template <class T> class RealColumns {
    std::vector<T> columns, places; // each real column's number; each column's place among those, or -1
    int device;

    void gather(std::vector<T> &numbers, const Matrix<T> &from, bool adds, Matrix<T> &to)
    {
        Matrix<T> indices(1, numbers.size(), device);
        indices.SetValue(1, numbers.size(), device, numbers.data());
        to.DoGatherColumnsOf(adds, indices, from, 1); // it passes over a negative index
    }

public:
    explicit RealColumns(const Matrix<T> &x) : device(x.GetDeviceId())
    {
        OnHost<char> is_real(with_gaps<T>->mask(device));
        for (size_t column = 0; column < x.GetNumCols(); column++) {
            places.push_back(is_real[column] ? T(columns.size()) : -1);
            if (is_real[column])
                columns.push_back(column);
        }
    }

    std::unique_ptr<Matrix<T>> of(const Matrix<T> &all)
    {
        auto real = std::make_unique<Matrix<T>>(all.GetNumRows(), columns.size(), device);
        gather(columns, all, false, *real);
        return real;
    }

    void put_back(const Matrix<T> &real, bool adds, Matrix<T> &all)
    {
        if (!adds)
            all.SetValue(0);
        gather(places, real, true, all);
    }
};

} // namespace

template <class T> void BatchNormalizationNode<T>::ForwardPropNonLooping()
{
    Meanwhile<const Node<T> *> told(with_gaps<T>, this->has_gaps() ? this : nullptr);
    (this->*cntks<&BatchNormalizationNode::ForwardPropNonLooping>())();
}

template <class T> void BatchNormalizationNode<T>::BackpropToNonLooping(size_t input)
{
    Meanwhile<const Node<T> *> told(with_gaps<T>, this->has_gaps() ? this : nullptr);
    (this->*cntks<&BatchNormalizationNode::BackpropToNonLooping>())(input);
}

template <class T, class Statistic> void BatchNormEngine<T, Statistic>::Forward(FORWARD_PARAMETERS(T))
{
    auto run = [&](const Matrix<T> &in, Matrix<T> &out) {
        forward_in_any_warps(this, in, scale, bias, only_infers, averaging, blending, running_mean,
                             running_variance, out, epsilon, mean, inverse_deviation);
    };
    if (!with_gaps<T> || only_infers)
        return run(x, y);
    RealColumns<T> real(x);
    auto in = real.of(x);
    Like<T> out(*in);
    run(*in, out);
    real.put_back(out, false, y);
}

template <class T, class Statistic> void BatchNormEngine<T, Statistic>::Backward(BACKWARD_PARAMETERS(T))
{
    auto run = [&](const Matrix<T> &in, const Matrix<T> &above, Matrix<T> &out, bool adding) {
        backward_in_any_warps(this, in, above, out, scale, blending, mean, inverse_deviation, dscale, dbias, adding);
    };
    if (!with_gaps<T>)
        return run(x, dy, dx, adds);
    RealColumns<T> real(x);
    auto in = real.of(x);
    Like<T> out(*in);
    run(*in, *real.of(dy), out, false);
    real.put_back(out, adds, dx);
}

#define EMIT(T)                                                     \
    template struct Microsoft::MSR::CNTK::BatchNormalizationNode<T>; \
    template struct Microsoft::MSR::CNTK::BatchNormEngine<T, T>;
FOR_BOTH_TYPES(EMIT)
