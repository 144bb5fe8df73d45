// The body of a recurrence, as a list of tasks that is made once and then run at each step.
//
// A matrix has a column for each lane at each step, and the lanes of a step lie side by side. No
// task mixes lanes. So a thread can take some of them through all the steps, and never wait.
#pragma once
#include "kernels/panels.h"
#include "kernels/tensors.h"
#include <functional>
#include <vector>

namespace kernels {

// Some neighbouring lanes of one step.
struct Columns {
    ptrdiff_t step;
    ptrdiff_t first_lane;
    ptrdiff_t count;
};

// All the numbers of a matrix.
struct Extent {
    float *begin;
    ptrdiff_t count;

    bool has(const float *number) const { return number >= begin && number < begin + count; }
};

struct Task {
    virtual ~Task() = default;
    virtual ptrdiff_t work_per_column() const = 0; // as a count of additions
    virtual ptrdiff_t weights() const { return 0; }
    virtual void run(Columns columns) const = 0;
    virtual void run_on_threads(Columns columns) const;

    // From now on, each step uses that matrix's columns of step 0, which stay in the cache.
    virtual void reuse_first_step(Extent matrix) = 0;
};

// An element-wise function. It is given as it was asked for at the first step and at the second.
// Null says that it does not go from column to column in a way that a task can follow.
std::unique_ptr<Task> mapping_task(const Operation &first, const Place &second, ptrdiff_t lanes);

// Each column of x is that many vectors, which are multiplied by the weights.
std::unique_ptr<Task> product_task(Panels weights, const float *x, float *y, ptrdiff_t vectors,
                                   ptrdiff_t lanes, bool adds);

std::unique_ptr<Task> zeroing_task(float *numbers, ptrdiff_t width, ptrdiff_t lanes);

// For each marked column c, column c + to of `out` gets column c + from of `in`, or has it added.
struct Shift {
    const float *in;
    float *out;
    ptrdiff_t width;
    ptrdiff_t lanes;
    ptrdiff_t from;
    ptrdiff_t to;
    bool adds;
    std::vector<char> marks;
};

std::unique_ptr<Task> shifting_task(Shift shift);

class Plan {
public:
    using Call = std::function<void(ptrdiff_t step)>;

    void add(std::unique_ptr<Task> task);
    void add_call(Call call); // it is made on the caller's thread, for all lanes, and may throw
    void run(ptrdiff_t steps, ptrdiff_t lanes, bool goes_backwards) const;

private:
    struct Stage {
        std::vector<std::unique_ptr<Task>> tasks;
        ptrdiff_t work_per_column = 0;
        ptrdiff_t weights = 0;
        Call afterwards;

        bool suits_sharing(ptrdiff_t lanes, ptrdiff_t threads) const;
        void run(Columns columns) const;
    };

    std::vector<Stage> stages;

    Stage &open_stage();
};

} // namespace kernels
