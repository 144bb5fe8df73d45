/* The four vector functions of MKL that CNTK calls, for ReLU among others. They have a vendor test
 * of their own, out of code_path.c's reach, and run slow generic code on AMD processors. Each
 * result is exact, so these loops give the same bits. build.sh points CNTK's calls here. */
#include "tuning.h"

#define WORTH_THREADS 65536

extern int mkl_serv_intel_cpu_true(void);

static int use_ours(void)
{
    static int answer = -1;
    if (answer < 0)
        answer = !vendor_is_intel() && mkl_serv_intel_cpu_true(); /* which implies AVX2 */
    return answer;
}

#define REPLACE(name, parameters, arguments, value)                                  \
    extern void name parameters;                                                     \
    __attribute__((target("avx2"))) static void loop_##name parameters               \
    {                                                                                \
        _Pragma("omp parallel for simd if(parallel: n >= WORTH_THREADS)")            \
        for (int i = 0; i < n; i++)                                                  \
            out[i] = value;                                                          \
    }                                                                                \
    void cntk_env_##name parameters { (use_ours() ? loop_##name : name) arguments; }

#define BINARY(name, operator) \
    REPLACE(name, (int n, const float *a, const float *b, float *out), (n, a, b, out), a[i] operator b[i])

REPLACE(vsAbs, (int n, const float *a, float *out), (n, a, out), __builtin_fabsf(a[i]))
BINARY(vsAdd, +)
BINARY(vsMul, *)
BINARY(vsSub, -)
