// Runs a plan's tasks, and shares them out among the threads.
#include "kernels/plans.h"

namespace kernels {

void Task::run_on_threads(Columns columns) const
{
    in_groups(columns.count, work_per_column(), [&](ptrdiff_t first, ptrdiff_t count) {
        run({columns.step, columns.first_lane + first, count});
    });
}

// A thread with lanes of its own reads all the weights at each step. For many weights and few
// lanes, it is quicker for each to keep a part of the weights in its cache.
bool Plan::Stage::suits_sharing(ptrdiff_t lanes, ptrdiff_t threads) const
{
    constexpr ptrdiff_t FEW_WEIGHTS = 65536;
    constexpr ptrdiff_t MANY_LANES = 4;
    return weights <= FEW_WEIGHTS || lanes >= MANY_LANES * threads;
}

void Plan::Stage::run(Columns columns) const
{
    for (const auto &task : tasks)
        task->run(columns);
}

Plan::Stage &Plan::open_stage()
{
    if (stages.empty() || stages.back().afterwards)
        stages.emplace_back();
    return stages.back();
}

void Plan::add(std::unique_ptr<Task> task)
{
    Stage &stage = open_stage();
    stage.work_per_column += task->work_per_column();
    stage.weights += task->weights();
    stage.tasks.push_back(std::move(task));
}

void Plan::add_call(Call call) { open_stage().afterwards = std::move(call); }

void Plan::run(ptrdiff_t steps, ptrdiff_t lanes, bool goes_backwards) const
{
    ptrdiff_t threads = omp_get_max_threads();
    auto each_step = [&](auto work) {
        for (ptrdiff_t done = 0; done < steps; done++)
            work(goes_backwards ? steps - 1 - done : done);
    };
    if (stages.size() == 1 && !stages[0].afterwards && stages[0].suits_sharing(lanes, threads)) {
        in_groups(lanes, stages[0].work_per_column * steps, [&](ptrdiff_t first, ptrdiff_t count) {
            each_step([&](ptrdiff_t step) { stages[0].run({step, first, count}); });
        });
        return;
    }
    each_step([&](ptrdiff_t step) {
        for (const Stage &stage : stages) {
            if (stage.suits_sharing(lanes, threads)) {
                in_groups(lanes, stage.work_per_column, [&](ptrdiff_t first, ptrdiff_t count) {
                    stage.run({step, first, count});
                });
            } else {
                for (const auto &task : stage.tasks)
                    task->run_on_threads({step, 0, lanes});
            }
            if (stage.afterwards)
                stage.afterwards(step);
        }
    });
}

} // namespace kernels
