/* Tunes each process that loads CNTK for the processor it runs on. Nothing goes through the
 * environment, so nothing is inherited by another program or by a job on another node.
 * CNTK_ENV_NO_TUNING=1 turns it all off. */
#define _GNU_SOURCE
#include <cpuid.h>
#include <stdlib.h>
#include <string.h>

static int is_set(const char *name)
{
    const char *value = getenv(name);
    return value && *value;
}

static int enabled(void)
{
    return !is_set("CNTK_ENV_NO_TUNING") || strcmp(getenv("CNTK_ENV_NO_TUNING"), "0") == 0;
}

static int vendor_is_intel(void)
{
    unsigned int eax, ebx, ecx, edx;
    __cpuid(0, eax, ebx, ecx, edx);
    return ebx == signature_INTEL_ebx && edx == signature_INTEL_edx && ecx == signature_INTEL_ecx;
}

/* MKL asks this before it looks at the instruction sets, and takes its SSE2 code when the answer
 * is no. Given a yes, it picks by CPUID as on an Intel processor, so it cannot pick code that the
 * processor lacks. The user's own choice of path gets the true answer; MKL_ENABLE_INSTRUCTIONS,
 * which is a ceiling, needs the yes to have any effect. */
int mkl_serv_intel_cpu_true(void)
{
    static int answer = -1;
    if (answer < 0) {
        __builtin_cpu_init();
        int modern = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
        int chosen_by_user = is_set("MKL_DEBUG_CPU_TYPE") || is_set("MKL_CBWR");
        answer = vendor_is_intel() || (modern && enabled() && !chosen_by_user);
    }
    return answer;
}
