// The stack of recurrent layers. A packed batch must give what its sequences give alone, floats
// what doubles give, and the gradients what finite differences give. PyTorch judges the cells'
// formulas, in the comparison with the wheel.
#include "checking.h"
#include "kernels/recurrent.h"

using namespace kernels;

namespace {

struct Results {
    std::vector<double> y;
    std::vector<double> dx;
    std::vector<double> dw;
};

template <class T>
Results run(const Stack &stack, const std::vector<double> &x, const std::vector<double> &w,
            const std::vector<double> &dy)
{
    std::vector<T> kept(stack.kept_count());
    std::vector<T> y(stack.columns() * stack.ways * stack.hidden);
    std::vector<T> dx(x.size());
    std::vector<T> dw(w.size());
    StackRunner<T> runner{stack, kept.data(), y.data()};
    runner.forward(as<T>(x).data(), as<T>(w).data());
    if (!dy.empty()) {
        runner.backward(as<T>(dy).data(), as<T>(w).data(), dx.data());
        runner.add_weight_gradients(as<T>(x).data(), dw.data());
    }
    return {as<double>(y), as<double>(dx), as<double>(dw)};
}

double dot(const std::vector<double> &a, const std::vector<double> &b)
{
    double sum = 0;
    for (size_t i = 0; i < a.size(); i++)
        sum += a[i] * b[i];
    return sum;
}

std::vector<double> moved(std::vector<double> from, const std::vector<double> &direction,
                          double distance)
{
    for (size_t i = 0; i < from.size(); i++)
        from[i] += distance * direction[i];
    return from;
}

// The columns of the last sequence, which is the shortest.
std::vector<double> of_last_sequence(const Stack &stack, const std::vector<double> &packed,
                                     long width)
{
    std::vector<double> own;
    auto end = packed.begin();
    for (size_t count : stack.counts) {
        end += static_cast<long>(count) * width;
        if (count == stack.counts[0])
            own.insert(own.end(), end - width, end);
    }
    return own;
}

void recurrent()
{
    Stack stack{static_cast<Cell>(integer(0, 3)),
                integer(1, 2),
                integer(1, 2),
                integer(1, 5),
                width_up_to(17),
                {}};
    for (long count = pick({1, 4, 33}); count > 0 && stack.counts.size() < 4;
         count -= integer(0, 2))
        stack.counts.push_back(count);
    long y_width = stack.ways * stack.hidden;
    std::vector<double> x = numbers(stack.columns() * stack.x_width);
    std::vector<double> w =
        moved(std::vector<double>(stack.weight_count()), numbers(stack.weight_count()), 0.25);
    std::vector<double> dy = numbers(stack.columns() * y_width);
    Results doubles = run<double>(stack, x, w, dy);
    Results floats = run<float>(stack, x, w, dy);
    require_close("y in floats", floats.y, doubles.y, 1e-5);
    require_close("dx in floats", floats.dx, doubles.dx, 1e-4);
    require_close("dw in floats", floats.dw, doubles.dw, 1e-4);

    std::vector<double> own_x = of_last_sequence(stack, x, stack.x_width);
    Stack alone = stack;
    alone.counts.assign(own_x.size() / stack.x_width, 1);
    require_close("one sequence", run<double>(alone, own_x, w, {}).y,
                  of_last_sequence(stack, doubles.y, y_width), 1e-12);

    constexpr double STEP = 1e-8;
    std::vector<double> along_x = numbers(static_cast<long>(x.size()));
    std::vector<double> along_w = numbers(stack.weight_count());
    auto loss = [&](double distance) {
        return dot(
            dy, run<double>(stack, moved(x, along_x, distance), moved(w, along_w, distance), {}).y);
    };
    double slope = dot(doubles.dx, along_x) + dot(doubles.dw, along_w);
    require_close("the gradients", {slope}, {(loss(STEP) - loss(-STEP)) / (2 * STEP)}, 1e-5);
}

const Test TESTS[] = {{"recurrent", recurrent, 32}};

} // namespace
