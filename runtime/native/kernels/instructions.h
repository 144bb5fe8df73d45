// Each loop is compiled for AVX-512, for AVX2 and for any processor. This picks one as it runs.
#pragma once
#include <algorithm>
#include <cpuid.h>
#include <cstddef>
#include <cstdlib>
#include <cstring>

namespace kernels {

enum class Instructions { SSE4_2, AVX2, AVX512, UNLIMITED, UNKNOWN };

// CNTK_ENV_INSTRUCTIONS holds a process to less than its processor has.
inline Instructions users_limit()
{
    const char *name = std::getenv("CNTK_ENV_INSTRUCTIONS");
    if (!name || !*name)
        return Instructions::UNLIMITED;
    if (std::strcmp(name, "SSE4_2") == 0)
        return Instructions::SSE4_2;
    if (std::strcmp(name, "AVX2") == 0)
        return Instructions::AVX2;
    return std::strcmp(name, "AVX512") == 0 ? Instructions::AVX512 : Instructions::UNKNOWN;
}

inline bool has_all(unsigned bits, unsigned wanted) { return (bits & wanted) == wanted; }

// The system must also save the wider registers when it switches between threads.
inline Instructions of_the_processor()
{
    constexpr unsigned AVX_REGISTERS = 0x06;
    constexpr unsigned AVX512_REGISTERS = 0xE6;
    unsigned unused = 0;
    unsigned older = 0;
    unsigned newer = 0;
    __get_cpuid(1, &unused, &unused, &older, &unused);
    __get_cpuid_count(7, 0, &unused, &newer, &unused, &unused);
    if (!has_all(older, bit_OSXSAVE | bit_FMA) || !has_all(newer, bit_AVX2))
        return Instructions::SSE4_2;
    unsigned saved = 0;
    __asm__ volatile("xgetbv" : "=a"(saved), "=d"(unused) : "c"(0));
    if (has_all(saved, AVX512_REGISTERS) &&
        has_all(newer, bit_AVX512F | bit_AVX512VL | bit_AVX512BW | bit_AVX512DQ))
        return Instructions::AVX512;
    return has_all(saved, AVX_REGISTERS) ? Instructions::AVX2 : Instructions::SSE4_2;
}

inline Instructions instructions()
{
    static const Instructions answer = std::min(of_the_processor(), users_limit());
    return answer;
}

// `flatten` copies all that the work calls into these, where it is compiled for their target.
template <class Work>
[[gnu::flatten, gnu::target("avx512f,avx512vl,avx512bw,avx512dq,fma")]] auto with_avx512(Work work)
{
    return work();
}

template <class Work> [[gnu::flatten, gnu::target("avx2,fma")]] auto with_avx2(Work work)
{
    return work();
}

template <class Work> [[gnu::flatten, gnu::noinline]] auto with_any_processor(Work work)
{
    return work();
}

// The work must start no threads: the compiler would leave their part at the lowest level.
template <class Work> auto vectorised(Work work)
{
    switch (instructions()) {
    case Instructions::AVX512: return with_avx512(work);
    case Instructions::AVX2: return with_avx2(work);
    default: return with_any_processor(work);
    }
}

// For use inside `vectorised`. No call of the body may read what another writes.
template <class Body> void each(ptrdiff_t count, Body body)
{
#pragma omp simd
    for (ptrdiff_t i = 0; i < count; i++)
        body(i);
}

template <class Body> void vector_loop(ptrdiff_t count, Body body)
{
    vectorised([=] { each(count, body); });
}

// Sums are kept in several of these, so that the additions need not wait for each other.
template <class T> using Lanes [[gnu::vector_size(32), gnu::aligned(sizeof(T))]] = T;

} // namespace kernels
