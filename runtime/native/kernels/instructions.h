// Each loop is compiled for AVX-512, for AVX2 and for any processor. This picks one as it runs.
#pragma once
#include <algorithm>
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

inline Instructions of_the_processor()
{
    __builtin_cpu_init();
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma"))
        return Instructions::SSE4_2;
    bool has_avx512 = __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw") &&
                      __builtin_cpu_supports("avx512dq");
    return has_avx512 ? Instructions::AVX512 : Instructions::AVX2;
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
template <class Body> void each(long count, Body body)
{
#pragma omp simd
    for (long i = 0; i < count; i++)
        body(i);
}

template <class Body> void vector_loop(long count, Body body)
{
    vectorised([=] { each(count, body); });
}

// Sums are kept in several of these, so that the additions need not wait for each other.
template <class T> using Lanes [[gnu::vector_size(32), gnu::aligned(sizeof(T))]] = T;

} // namespace kernels
