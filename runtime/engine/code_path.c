/* Which of its code paths MKL takes. */
#include "tuning.h"

/* MKL asks this before it looks at the instruction sets, and takes its SSE2 code when the answer
 * is no. Given a yes, it picks by CPUID as on an Intel processor, so it cannot pick code that the
 * processor lacks. The user's own choice of path gets the true answer; MKL_ENABLE_INSTRUCTIONS,
 * which is a ceiling, needs the yes to have any effect. */
int mkl_serv_intel_cpu_true(void)
{
    static int answer = -1;
    if (answer < 0) {
        int chosen_by_user = is_set("MKL_DEBUG_CPU_TYPE") || is_set("MKL_CBWR");
        answer = vendor_is_intel() || (has_avx2() && tuning_enabled() && !chosen_by_user);
    }
    return answer;
}
