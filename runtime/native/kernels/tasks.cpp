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
    ptrdiff_t strides[RESULT + 1] = {}; // from one step of the recurrence to the next
    std::vector<float> repeated[MOST_ARGUMENTS];
    bool has_plain_rows = true; // whose numbers lie side by side
    bool is_one_row = false;    // even several columns are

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
            strides[i] = second.arguments[i] - first.start.arguments[i];
        strides[RESULT] = second.out - first.start.out;
        each_tensor([&](int i) { steps[i][COLUMNS] = strides[i] / lanes; });
        if (first.reduced.rank > 0 || !take_axes(first.kept, lanes))
            return false;
        spread_single_numbers();
        operation.kept = {
            first.kept.arity, 2, sizes, {steps[0], steps[1], steps[2]}, steps[RESULT]};
        is_one_row = sizes[1] == 1;
        each_tensor([&](int i) {
            if (sizes[0] == 1)
                steps[i][0] = 1;
            if (sizes[1] == 1)
                steps[i][1] = steps[i][COLUMNS];
            has_plain_rows &= steps[i][0] == 1;
            is_one_row &= has_plain_rows && steps[i][COLUMNS] == operation.kept.size(0);
        });
        return true;
    }

    ptrdiff_t work_per_column() const override
    {
        return operation.kept.count() * operation.function.effort;
    }

    void run(Columns columns) const override
    {
        auto offset = [&](int i) {
            return columns.step * strides[i] + columns.first_lane * steps[i][COLUMNS];
        };
        const Arguments &start = operation.start.arguments;
        Place place{{start[0] + offset(0), start[1] + offset(1), start[2] + offset(2)},
                    operation.start.out + offset(RESULT)};
        auto length = static_cast<ptrdiff_t>(sizes[0]);
        auto height = static_cast<ptrdiff_t>(sizes[1]);
        if (is_one_row || (height == 1 && columns.count == 1 && has_plain_rows)) {
            return operation.function.loop({length * columns.count}, place.arguments, place.out,
                                           operation.blend);
        }
        if (height == 1)
            return map_band(operation, place, length, columns.count);
        for (ptrdiff_t column = 0; column < columns.count; column++)
            map_band(operation, place.along(operation.kept, COLUMNS, column), length, height);
    }

    void reuse_first_step(Extent matrix) override
    {
        each_tensor([&](int i) {
            if (matrix.has(i == RESULT ? operation.start.out : operation.start.arguments[i]))
                strides[i] = 0;
        });
    }
};

// A matrix whose columns a task reads or writes whole.
struct Whole {
    float *numbers;
    ptrdiff_t width;
    ptrdiff_t stride;

    Whole(const float *numbers, ptrdiff_t width, ptrdiff_t lanes)
        : numbers(const_cast<float *>(numbers)), width(width), stride(width * lanes)
    {
    }

    float *at(Columns columns) const
    {
        return numbers + columns.step * stride + columns.first_lane * width;
    }

    void reuse_first_step(Extent matrix) { stride = matrix.has(numbers) ? 0 : stride; }
};

class Multiplying final : public Task {
    Panels panels;
    Whole x;
    Whole y;
    ptrdiff_t vectors;
    bool adds;

    void multiply(ptrdiff_t panel, Columns columns) const
    {
        panels.multiply(panel, x.at(columns), columns.count * vectors, y.at(columns), adds);
    }

public:
    Multiplying(Panels panels, Whole x, Whole y, ptrdiff_t vectors, bool adds)
        : panels(std::move(panels)), x(x), y(y), vectors(vectors), adds(adds)
    {
    }

    ptrdiff_t weights() const override { return panels.rows * panels.inner; }
    ptrdiff_t work_per_column() const override { return weights() * vectors / 4; }

    // Each step starts with the panels that the last one ended with, which are still in the cache.
    void run(Columns columns) const override { run_panels(0, panels.count(), columns); }

    void run_panels(ptrdiff_t first, ptrdiff_t count, Columns columns) const
    {
        for (ptrdiff_t done = 0; done < count; done++)
            multiply(first + (columns.step % 2 ? count - 1 - done : done), columns);
    }

    void run_on_threads(Columns columns) const override
    {
        in_groups(panels.count(), work_per_column() * columns.count / panels.count(),
                  [&](ptrdiff_t first, ptrdiff_t count) { run_panels(first, count, columns); });
    }

    void reuse_first_step(Extent matrix) override
    {
        x.reuse_first_step(matrix);
        y.reuse_first_step(matrix);
    }
};

class Zeroing final : public Task {
    Whole zeros;

public:
    explicit Zeroing(Whole zeros) : zeros(zeros) {}

    ptrdiff_t work_per_column() const override { return zeros.width; }
    void reuse_first_step(Extent matrix) override { zeros.reuse_first_step(matrix); }

    void run(Columns columns) const override
    {
        std::fill_n(zeros.at(columns), zeros.width * columns.count, 0.F);
    }
};

class Shifting final : public Task {
    Shift shift;

public:
    explicit Shifting(Shift shift) : shift(std::move(shift)) {}

    ptrdiff_t work_per_column() const override { return shift.width; }

    void reuse_first_step(Extent) override {} // its matrices must keep each step

    void run(Columns columns) const override
    {
        const char *marks = shift.marks.data();
        ptrdiff_t first_column = columns.step * shift.lanes + columns.first_lane;
        const char *end = marks + first_column + columns.count;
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
                                   ptrdiff_t lanes, bool adds)
{
    Whole in(x, weights.inner * vectors, lanes);
    Whole out(y, weights.rows * vectors, lanes);
    return std::make_unique<Multiplying>(std::move(weights), in, out, vectors, adds);
}

std::unique_ptr<Task> zeroing_task(float *numbers, ptrdiff_t width, ptrdiff_t lanes)
{
    return std::make_unique<Zeroing>(Whole(numbers, width, lanes));
}

std::unique_ptr<Task> shifting_task(Shift shift)
{
    return std::make_unique<Shifting>(std::move(shift));
}

} // namespace kernels
