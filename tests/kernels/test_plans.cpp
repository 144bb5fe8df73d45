// Panels and plans, against loops over one number at a time.
#include "checking.h"
#include "kernels/functions.h"
#include "kernels/plans.h"

using namespace kernels;

namespace {

constexpr float UNTOUCHED = 1000;

void multiplying()
{
    long rows = width_up_to(130);
    long inner = width_up_to(70);
    long columns = integer(1, 19);
    bool is_transposed = pick({0, 1}) == 1;
    bool adds = pick({0, 1}) == 1;
    std::vector<float> weights = as<float>(numbers(rows * inner));
    std::vector<float> x = as<float>(numbers(inner * columns));
    std::vector<double> right(rows * columns, adds ? 1 : 0);
    for (long at = 0; at < rows * columns; at++) {
        for (long k = 0; k < inner; k++) {
            long place = is_transposed ? at % rows * inner + k : k * rows + at % rows;
            right[at] += static_cast<double>(weights[place]) * x[at / rows * inner + k];
        }
    }

    Factor<float> matrix{weights.data(), is_transposed ? inner : rows};
    Panels panels(is_transposed ? matrix.transposed() : matrix, rows, inner);
    std::vector<float> y(rows * columns, 1);
    for (long panel = 0; panel < panels.count(); panel++)
        panels.multiply(panel, x.data(), columns, y.data(), adds);
    require_close("the product", as<double>(y), right, 1e-5);
}

// h = W h' - x, where h' is the neighbouring step's h in the marked columns, and otherwise 0.
struct Cell {
    long width = pick({1, 5, 49, 260});
    long lanes = pick({1, 2, 13});
    long steps = integer(3, 6);
    long count = width * lanes * steps;
    bool goes_backwards = pick({0, 1}) == 1;
    long distance = goes_backwards ? lanes : -lanes;
    std::vector<float> weights = as<float>(numbers(width * width));
    std::vector<float> x = as<float>(numbers(count));
    std::vector<char> marks;

    Cell()
    {
        for (float &weight : weights)
            weight /= static_cast<float>(width);
        for (long column = 0; column < lanes * steps; column++) {
            bool is_inside = column + distance >= 0 && column + distance < lanes * steps;
            marks.push_back(is_inside && integer(0, 4) > 0);
        }
    }

    std::vector<double> by_plain_loops() const
    {
        std::vector<double> h(count);
        for (long done = 0; done < count; done++) {
            long at = goes_backwards ? count - 1 - done : done;
            long column = at / width;
            h[at] = -x[at];
            for (long k = 0; marks[column] && k < width; k++)
                h[at] += weights[k * width + at % width] * h[(column + distance) * width + k];
        }
        return h;
    }
};

void running()
{
    Cell cell;
    std::vector<float> earlier(cell.count);
    std::vector<float> product(cell.count, UNTOUCHED);
    std::vector<float> h(cell.count);
    size_t size = cell.width * cell.lanes;
    ptrdiff_t one = 1;
    Place first{{product.data(), cell.x.data()}, h.data()};
    Operation difference{
        {loop_of<functions::difference>}, first, {}, {2, 1, &size, {&one, &one}, &one}, {}};
    std::unique_ptr<Task> tasks[] = {
        zeroing_task(product.data(), cell.width, cell.lanes),
        shifting_task({h.data(), earlier.data(), cell.width, cell.lanes, cell.distance, 0, false,
                       cell.marks}),
        product_task({{cell.weights.data(), cell.width}, cell.width, cell.width}, earlier.data(),
                     product.data(), 1, cell.lanes, true),
        mapping_task(difference, first.along(difference.kept, 0, static_cast<long>(size)),
                     cell.lanes)};

    Plan plan;
    bool keeps_products = pick({0, 1}) == 1;
    for (auto &task : tasks) {
        if (!keeps_products)
            task->reuse_first_step({product.data(), cell.count});
        plan.add(std::move(task));
    }
    long calls = pick({0, 1}) * cell.steps;
    if (calls > 0)
        plan.add_call([&](ptrdiff_t) { calls--; });
    plan.run(cell.steps, cell.lanes, cell.goes_backwards);
    require_close("the states", as<double>(h), cell.by_plain_loops(), 1e-5);
    require("a call at each step", calls == 0);
    require("keeping just what is wanted", (product.back() == UNTOUCHED) != keeps_products);
}

const Test TESTS[] = {{"multiplying by panels", multiplying, 200}, {"running a plan", running, 80}};

} // namespace
