// What the engine's own loops share.
#pragma once
#include "tuning.h"
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <new>

// The function is compiled for AVX-512, for AVX2 and for any processor, and the loader picks one.
// It must start no threads itself: the compiler would leave their part at the lowest level.
#define VECTORISED __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#define INLINE static inline __attribute__((always_inline))
#define EACH(i, count) _Pragma("omp simd") for (long i = 0; i < (long)(count); i++)

constexpr long PIECE = 1024; // numbers that a thread takes at a time

// Sums are kept in several of these, so that the additions need not wait for each other.
template <class T> using Lanes [[gnu::vector_size(32), gnu::aligned(sizeof(T))]] = T;

// Tells whether to use those of our loops that only save time.
inline bool is_tuned()
{
    // MKL_CBWR asks for the same bits on every processor.
    static const bool answer = has_avx2() && tuning_enabled() && !is_set("MKL_CBWR");
    return answer;
}

// Calls work(0) to work(count - 1), which together touch that many numbers. It must not throw.
template <class Work> void side_by_side(long count, size_t numbers, Work work)
{
    if (numbers < 16384 || count < 2) { // even an idle OpenMP region costs a small model dearly
        for (long i = 0; i < count; i++)
            work(i);
        return;
    }
#pragma omp parallel for
    for (long i = 0; i < count; i++)
        work(i);
}

// Calls work(start, length) for pieces that together are that many numbers.
template <class Work> void in_pieces(long numbers, Work work)
{
    side_by_side((numbers + PIECE - 1) / PIECE, numbers,
                 [&](long piece) { work(piece * PIECE, std::min(PIECE, numbers - piece * PIECE)); });
}

template <class T> VECTORISED static void add_strided(const T *from, long from_step, T *to, long to_step, long count)
{
    if (from_step == 1 && to_step == 1) {
        EACH(i, count) to[i] += from[i];
    } else {
        EACH(i, count) to[i * to_step] += from[i * from_step];
    }
}

// Room that only grows, so that a training step allocates nothing. Growing loses what it held.
class Room {
    std::unique_ptr<void, void (*)(void *)> memory{nullptr, free};
    size_t bytes = 0;

public:
    template <class T = char> T *holding(size_t count)
    {
        if (count * sizeof(T) > bytes) {
            memory.reset(), bytes = 0;
            void *made;
            if (posix_memalign(&made, 4096, count * sizeof(T)))
                throw std::bad_alloc();
            memory.reset(made), bytes = count * sizeof(T);
        }
        return (T *)memory.get();
    }
};
