// Shares work out among OpenMP's threads, however many those turn out to be.
#pragma once
#include <algorithm>

namespace kernels {

constexpr long PIECE = 1024;          // numbers that a thread takes at a time
constexpr long WORTH_THREADS = 16384; // even an idle OpenMP region costs a small model dearly

inline long pieces_in(long count, long piece) { return (count + piece - 1) / piece; }

// Calls work(0) to work(tasks - 1), which together touch that many numbers. It must not throw.
template <class Work> void side_by_side(long tasks, long numbers, Work work)
{
    if (numbers < WORTH_THREADS || tasks < 2) {
        for (long task = 0; task < tasks; task++)
            work(task);
        return;
    }
#pragma omp parallel for
    for (long task = 0; task < tasks; task++)
        work(task);
}

// Calls work(start, length) for pieces that together are that many numbers.
template <class Work> void in_pieces(long numbers, Work work)
{
    side_by_side(pieces_in(numbers, PIECE), numbers, [&](long piece) {
        long start = piece * PIECE;
        work(start, std::min(PIECE, numbers - start));
    });
}

} // namespace kernels
