/* Takes the commonest operations on tensors over from CNTK's scalar loops. See tensors.h. */
#define _GNU_SOURCE
#include "tensors.h"
#include <dlfcn.h>

#define UNARY                                                                                          \
    "_ZN9Microsoft3MSR4CNTK33CPUMatrixSpecialUnaryTensorOpImplIfEEbT_RKNS1_9CPUMatrixIS3_EERS5_S3_NS1_" \
    "19ElementWiseOperatorES9_RKSt5arrayImLm2EERKNS1_11SmallVectorImEERKSA_INSE_IlEELm2EESH_SL_"
#define BINARY                                                                                          \
    "_ZN9Microsoft3MSR4CNTK34CPUMatrixSpecialBinaryTensorOpImplIfEEbT_RKNS1_9CPUMatrixIS3_EES7_RS5_S3_N" \
    "S1_19ElementWiseOperatorES9_RKSt5arrayImLm3EERKNS1_11SmallVectorImEERKSA_INSE_IlEELm3EESH_SL_"

/* Offsets and steps come as one for each argument, and then one for the result. */
#define HOW                                                                                      \
    float alpha, int op, int reduction, const size_t *offsets, const axes *sizes, const axes *steps, \
        const axes *summed, const axes *summed_steps
#define SAME_WAY alpha, op, reduction, offsets, sizes, steps, summed, summed_steps

float *data_of(const void *matrix) __asm__("_ZNK9Microsoft3MSR4CNTK9CPUMatrixIfE4DataEv");
bool unary(float beta, const void *a, void *out, HOW) __asm__(UNARY);
bool binary(float beta, const void *a, const void *b, void *out, HOW) __asm__(BINARY);

static bool use_ours(void)
{
    static int answer = -1;
    if (answer < 0) /* MKL_CBWR asks for the same bits on every processor */
        answer = has_avx2() && tuning_enabled() && !is_set("MKL_CBWR");
    return answer;
}

bool unary(float beta, const void *a, void *out, HOW)
{
    static __typeof__(unary) *cntks;
    if (use_ours()) {
        const float *from = data_of(a) + offsets[0];
        operation job = {alpha, beta, sizes, from, from, data_of(out) + offsets[1], steps, steps, steps + 1};
        if (summed->count ? op == COPY && reduction == SUM && sum_elements(&job, summed, summed_steps)
                          : map_elements(op, &job))
            return true;
    }
    cntks = cntks ?: dlsym(RTLD_NEXT, UNARY);
    return cntks && cntks(beta, a, out, SAME_WAY);
}

bool binary(float beta, const void *a, const void *b, void *out, HOW)
{
    static __typeof__(binary) *cntks;
    if (use_ours() && !summed->count) {
        operation job = {alpha, beta, sizes, data_of(a) + offsets[0], data_of(b) + offsets[1],
                         data_of(out) + offsets[2], steps, steps + 1, steps + 2};
        if (map_elements(op, &job))
            return true;
    }
    cntks = cntks ?: dlsym(RTLD_NEXT, BINARY);
    return cntks && cntks(beta, a, b, out, SAME_WAY);
}
