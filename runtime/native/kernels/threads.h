// Shares work out among OpenMP's threads, however many those turn out to be.
#pragma once
#include <algorithm>
#include <cstddef>

extern "C" int omp_get_max_threads();

namespace kernels {

constexpr ptrdiff_t PIECE = 1024;          // numbers that a thread takes at a time
constexpr ptrdiff_t WORTH_THREADS = 16384; // even an idle OpenMP region costs a small model dearly

inline ptrdiff_t pieces_in(ptrdiff_t count, ptrdiff_t piece) { return (count + piece - 1) / piece; }

// Calls work(0) to work(tasks - 1), which together touch that many numbers. It must not throw.
template <class Work> void side_by_side(ptrdiff_t tasks, ptrdiff_t numbers, Work work)
{
    if (numbers < WORTH_THREADS || tasks < 2) {
        for (ptrdiff_t task = 0; task < tasks; task++)
            work(task);
        return;
    }
#pragma omp parallel for
    for (ptrdiff_t task = 0; task < tasks; task++)
        work(task);
}

// Calls work(start, length) for pieces that together are that many numbers.
template <class Work> void in_pieces(ptrdiff_t numbers, Work work)
{
    side_by_side(pieces_in(numbers, PIECE), numbers, [&](ptrdiff_t piece) {
        ptrdiff_t start = piece * PIECE;
        work(start, std::min(PIECE, numbers - start));
    });
}

// Tells into how many groups to cut the tasks, so that each thread has one.
inline ptrdiff_t groups_for(ptrdiff_t tasks, ptrdiff_t numbers_per_task)
{
    bool is_little = tasks * numbers_per_task < WORTH_THREADS;
    return is_little ? 1 : std::min<ptrdiff_t>(tasks, omp_get_max_threads());
}

// Calls work(first, count) for each such group.
template <class Work> void in_groups(ptrdiff_t tasks, ptrdiff_t numbers_per_task, Work work)
{
    ptrdiff_t groups = groups_for(tasks, numbers_per_task);
    side_by_side(groups, WORTH_THREADS, [&](ptrdiff_t group) {
        ptrdiff_t first = group * tasks / groups;
        work(first, (group + 1) * tasks / groups - first);
    });
}

} // namespace kernels
