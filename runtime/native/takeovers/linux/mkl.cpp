// Which of its code paths MKL takes.
#include "abi/mkl.h"
#include "helpers/tuning.h"
#include "kernels/instructions.h"

using kernels::Instructions;

[[gnu::constructor]] static void hold_to_the_users_limit()
{
    if (kernels::users_limit() == Instructions::SSE4_2)
        mkl_serv_enable_instructions(MKL_SSE4_2);
    if (kernels::users_limit() == Instructions::AVX2)
        mkl_serv_enable_instructions(MKL_AVX2);
}

// Given a yes, MKL picks by CPUID as on an Intel processor, so it cannot pick code that the
// processor lacks. The user's own choice of path gets the true answer. MKL_ENABLE_INSTRUCTIONS,
// which is a ceiling, needs the yes to have any effect.
static bool counts_as_intel()
{
    bool has_avx2 = kernels::of_the_processor() >= Instructions::AVX2;
    bool is_chosen_by_user = is_set("MKL_DEBUG_CPU_TYPE") || is_set("MKL_CBWR");
    return __builtin_cpu_is("intel") || (has_avx2 && tuning_enabled() && !is_chosen_by_user);
}

int mkl_serv_intel_cpu_true()
{
    static const bool answer = counts_as_intel();
    return answer;
}
