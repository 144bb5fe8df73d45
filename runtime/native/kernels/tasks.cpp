// The kinds of task that a plan has.
#include "kernels/functions.h"
#include "kernels/plans.h"

namespace kernels {
namespace {

// An operation on the rows of each column. If a column is one row, the columns are the rows.
class Mapping final : public Task {
    static constexpr int RESULT = MOST_ARGUMENTS;
    static constexpr size_t COLUMNS = 2; // the axis

    Operation operation;
    size_t sizes[COLUMNS] = {1, 1};
    ptrdiff_t steps[RESULT + 1][COLUMNS + 1] = {};
    std::vector<float> repeated[MOST_ARGUMENTS];
    bool is_one_row = false; // even several columns are

    template <class Work> void each_tensor(Work work)
    {
        for (int i = 0; i < operation.kept.arity; i++)
            work(i);
        work(RESULT);
    }

    // CNTK's last axis is the lanes, and perhaps more of the axes before them.
    bool take_axes(const Axes &given, ptrdiff_t lanes)
    {
        bool fits = given.size(given.rank - 1) % lanes == 0 && steps[RESULT][COLUMNS] > 0;
        size_t used = 0;
        for (size_t axis = 0; axis < given.rank; axis++) {
            bool has_lanes = axis + 1 == given.rank && lanes > 1;
            ptrdiff_t size = given.size(axis) / (has_lanes ? lanes : 1);
            if (size > 1 && used == 0 && given.result_steps[axis] != 1)
                used = 1; // each row has one number
            if (size > 1 && used == COLUMNS)
                return false;
            each_tensor([&](int i) {
                ptrdiff_t step = (i == RESULT ? given.result_steps : given.argument_steps[i])[axis];
                fits &= !has_lanes || step * size == steps[i][COLUMNS];
                if (size > 1)
                    steps[i][used] = step;
            });
            if (size > 1)
                sizes[used++] = size;
        }
        return fits;
    }

    // A number that is the same everywhere becomes a row, so that it need not be gathered.
    void spread_single_numbers()
    {
        for (int i = 0; i < operation.kept.arity; i++) {
            if (steps[i][0] != 0 || steps[i][1] != 0 || steps[i][COLUMNS] != 0)
                continue;
            repeated[i].assign(sizes[0], *operation.start.arguments[i]);
            operation.start.arguments[i] = repeated[i].data();
            steps[i][0] = 1;
        }
    }

public:
    bool follows(const Operation &first, const Place &second, ptrdiff_t lanes)
    {
        operation = first;
        for (int i = 0; i < first.kept.arity; i++)
            steps[i][COLUMNS] = (second.arguments[i] - first.start.arguments[i]) / lanes;
        steps[RESULT][COLUMNS] = (second.out - first.start.out) / lanes;
        if (first.reduced.rank > 0 || !take_axes(first.kept, lanes))
            return false;
        spread_single_numbers();
        operation.kept = {first.kept.arity, 2, sizes, {steps[0], steps[1], steps[2]}, steps[RESULT]};
        is_one_row = sizes[1] == 1;
        each_tensor([&](int i) {
            if (sizes[0] == 1)
                steps[i][0] = 1;
            if (sizes[1] == 1)
                steps[i][1] = steps[i][COLUMNS];
            is_one_row &= steps[i][0] == 1 && steps[i][COLUMNS] == operation.kept.size(0);
        });
        return true;
    }

    ptrdiff_t work_per_column() const override
    {
        return operation.kept.count() * operation.function.effort;
    }

    void run(ptrdiff_t first_column, ptrdiff_t columns) const override
    {
        const Axes &axes = operation.kept;
        Place place = operation.start.along(axes, COLUMNS, first_column);
        ptrdiff_t length = axes.size(0);
        if (is_one_row)
            return operation.function.loop({length * columns}, place.arguments, place.out,
                                           operation.blend);
        if (axes.size(1) == 1)
            return map_band(operation, place, length, columns);
        for (ptrdiff_t column = 0; column < columns; column++)
            map_band(operation, place.along(axes, COLUMNS, column), length, axes.size(1));
    }
};

class Multiplying final : public Task {
    Panels panels;
    const float *x;
    float *y;
    ptrdiff_t vectors;
    bool adds;

    void multiply(ptrdiff_t panel, ptrdiff_t first_column, ptrdiff_t columns) const
    {
        ptrdiff_t first = first_column * vectors;
        panels.multiply(panel, x + first * panels.inner, columns * vectors, y + first * panels.rows,
                        adds);
    }

public:
    Multiplying(Panels panels, const float *x, float *y, ptrdiff_t vectors, bool adds)
        : panels(std::move(panels)), x(x), y(y), vectors(vectors), adds(adds)
    {
    }

    ptrdiff_t weights() const override { return panels.rows * panels.inner; }
    ptrdiff_t work_per_column() const override { return weights() * vectors / 4; }

    void run(ptrdiff_t first_column, ptrdiff_t columns) const override
    {
        for (ptrdiff_t panel = 0; panel < panels.count(); panel++)
            multiply(panel, first_column, columns);
    }

    void run_on_threads(ptrdiff_t first_column, ptrdiff_t columns) const override
    {
        side_by_side(panels.count(), work_per_column() * columns,
                     [&](ptrdiff_t panel) { multiply(panel, first_column, columns); });
    }
};

class Shifting final : public Task {
    Shift shift;

public:
    explicit Shifting(Shift shift) : shift(std::move(shift)) {}

    ptrdiff_t work_per_column() const override { return shift.width; }

    void run(ptrdiff_t first_column, ptrdiff_t columns) const override
    {
        const char *marks = shift.marks.data();
        const char *end = marks + first_column + columns;
        const char *start = std::find(marks + first_column, end, 1);
        while (start != end) {
            const char *stop = std::find(start, end, 0);
            const float *in = shift.in + (start - marks + shift.from) * shift.width;
            float *out = shift.out + (start - marks + shift.to) * shift.width;
            loop_of<functions::copy>({(stop - start) * shift.width}, {in}, out,
                                     {1, shift.adds ? 1.F : 0.F});
            start = std::find(stop, end, 1);
        }
    }
};

} // namespace

std::unique_ptr<Task> mapping_task(const Operation &first, const Place &second, ptrdiff_t lanes)
{
    auto task = std::make_unique<Mapping>();
    return task->follows(first, second, lanes) ? std::move(task) : nullptr;
}

std::unique_ptr<Task> product_task(Panels weights, const float *x, float *y, ptrdiff_t vectors,
                                   bool adds)
{
    return std::make_unique<Multiplying>(std::move(weights), x, y, vectors, adds);
}

std::unique_ptr<Task> shifting_task(Shift shift)
{
    return std::make_unique<Shifting>(std::move(shift));
}

} // namespace kernels
