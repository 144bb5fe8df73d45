/* The engine tunes each process that loads CNTK for the machine it runs on. Nothing goes
 * through the environment, so nothing is inherited by another program or by a job on another node.
 * CNTK_ENV_NO_TUNING=1 turns off all that only makes CNTK faster. */
#pragma once
#include <cpuid.h>
#include <stdlib.h>
#include <string.h>

static inline int is_set(const char *name)
{
    const char *value = getenv(name);
    return value && *value;
}

static inline int tuning_enabled(void)
{
    return !is_set("CNTK_ENV_NO_TUNING") || strcmp(getenv("CNTK_ENV_NO_TUNING"), "0") == 0;
}

static inline int has_avx2(void)
{
    __builtin_cpu_init();
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
}

static inline int vendor_is_intel(void)
{
    unsigned int eax, ebx, ecx, edx;
    __cpuid(0, eax, ebx, ecx, edx);
    return ebx == signature_INTEL_ebx && edx == signature_INTEL_edx && ecx == signature_INTEL_ecx;
}
