// Element-wise functions, reductions and softmax, against loops over one number at a time.
#include "checking.h"
#include "kernels/functions.h"
#include "kernels/tensors.h"
#include <cmath>

using namespace kernels;

namespace {

// Three axes, each of which a tensor can lack. It is then repeated along that one, or reduced.
struct Tensor {
    std::vector<ptrdiff_t> steps;
    long count = 1;

    Tensor(const std::vector<size_t> &sizes, const std::vector<bool> &has)
    {
        for (size_t axis = 0; axis < sizes.size(); axis++) {
            steps.push_back(has[axis] ? count : 0);
            count *= has[axis] ? static_cast<long>(sizes[axis]) : 1;
        }
    }

    long place(const std::vector<size_t> &sizes, long number) const
    {
        long found = 0;
        for (size_t axis = 0; axis < sizes.size(); axis++) {
            found += number % static_cast<long>(sizes[axis]) * steps[axis];
            number /= static_cast<long>(sizes[axis]);
        }
        return found;
    }
};

std::vector<size_t> any_sizes()
{
    size_t first = width_up_to(2049);
    size_t second = width_up_to(static_cast<long>(20000 / first));
    return {first, second, static_cast<size_t>(integer(1, 3))};
}

void mapping()
{
    std::vector<size_t> sizes = any_sizes();
    Tensor whole(sizes, {true, true, true});
    Tensor partial(sizes, {pick({0, 1}) == 1, pick({0, 1}) == 1, pick({0, 1}) == 1});
    std::vector<float> a = as<float>(numbers(whole.count));
    std::vector<float> b = as<float>(numbers(partial.count));
    std::vector<double> right = numbers(whole.count);
    std::vector<float> out = as<float>(right);
    Blend blend{2, static_cast<float>(pick({0, 1}))};
    for (long i = 0; i < whole.count; i++)
        right[i] = 2 * (a[i] - b[partial.place(sizes, i)]) + blend.beta * right[i];

    Axes axes{2, 3, sizes.data(), {whole.steps.data(), partial.steps.data()}, whole.steps.data()};
    Place start{{a.data(), b.data()}, out.data()};
    require("taking it", map_elements({{loop_of<functions::difference>}, start, blend, axes, {}}));
    require_close("the difference", as<double>(out), right, 0);
}

void reducing()
{
    std::vector<size_t> sizes = any_sizes();
    sizes[0] = std::max<size_t>(sizes[0], 16);
    auto reduction = static_cast<Reduction>(integer(0, 2));
    size_t axis = reduction == Reduction::SUM ? integer(0, 1) : 0;
    Tensor whole(sizes, {true, true, true});
    Tensor result(sizes, {axis != 0, axis != 1, true});
    std::vector<float> x = as<float>(numbers(whole.count));
    std::vector<double> right(result.count, reduction == Reduction::MAX ? -9 : 0);
    for (long i = 0; i < whole.count; i++) {
        double &so_far = right[result.place(sizes, i)];
        double term = reduction == Reduction::LOG_SUM ? std::exp(double{x[i]}) : x[i];
        so_far = reduction == Reduction::MAX ? std::max(so_far, term) : so_far + term;
    }
    for (double &number : right)
        number = reduction == Reduction::LOG_SUM ? std::log(number) : number;

    size_t other = 1 - axis;
    std::vector<size_t> kept_sizes{sizes[other], sizes[2]};
    std::vector<ptrdiff_t> from{whole.steps[other], whole.steps[2]};
    std::vector<ptrdiff_t> to{result.steps[other], result.steps[2]};
    Axes kept{1, 2, kept_sizes.data(), {from.data()}, to.data()};
    Axes reduced{1, 1, &sizes[axis], {&whole.steps[axis]}, &result.steps[axis]};
    std::vector<float> out(result.count, NAN);
    Function copy{loop_of<functions::copy>, 1, reduction != Reduction::SUM || pick({0, 1}) == 1};
    require("taking it",
            reduce_elements({copy, {{x.data()}, out.data()}, {}, kept, reduced}, reduction));
    require_close("the reduction", as<double>(out), right, 1e-6);
}

template <auto function> void require_within_roundings(const char *what, double (*right)(double))
{
    std::vector<float> x = as<float>(numbers(width_up_to(2049)));
    auto scale = static_cast<float>(pick({1, 10, 40}));
    for (float &number : x)
        number *= scale;
    std::vector<float> y(x.size());
    loop_of<function>({static_cast<long>(x.size())}, {x.data()}, y.data(), {});
    for (size_t i = 0; i < x.size(); i++)
        require(what, std::abs(y[i] - right(x[i])) <= 3 * 0x1p-23 * std::abs(right(x[i])));
}

void exponentials()
{
    require_within_roundings<functions::exponential>("exp", std::exp);
    require_within_roundings<functions::hyperbolic_tangent>("tanh", std::tanh);
    require_within_roundings<functions::stable_sigmoid>(
        "sigmoid", [](double x) { return 1 / (1 + std::exp(-x)); });
    require("exp at the ends", exp_of(INFINITY) == INFINITY && exp_of(-INFINITY) == 0);
    require("exp of a NaN", std::isnan(exp_of(NAN)) && std::isnan(tanh_of(NAN)));
}

void softmax()
{
    long width = width_up_to(2049);
    long samples = integer(1, 12);
    std::vector<double> right = numbers(samples * width);
    std::vector<float> x = as<float>(right);
    for (long start = 0; start < samples * width; start += width) {
        double sum = 0;
        for (long i = start; i < start + width; i++)
            sum += std::exp(right[i]);
        for (long i = start; i < start + width; i++)
            right[i] = std::exp(right[i]) / sum;
    }
    std::vector<float> y(x.size());
    log_softmax(samples, width, x.data(), y.data());
    exponentiate(samples * width, y.data());
    require_close("softmax", as<double>(y), right, 1e-6);
    fill(samples * width, y.data(), 0);
    require_close("the zeros", as<double>(y), std::vector<double>(y.size()), 0);
}

const Test TESTS[] = {{"mapping", mapping, 60},
                      {"reducing", reducing, 90},
                      {"exponentials", exponentials, 30},
                      {"softmax", softmax, 40}};

} // namespace
