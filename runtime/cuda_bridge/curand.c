/* cuRAND 10.0. */
#include <curand.h>
#define STATUS curandStatus_t
#define FAILED CURAND_STATUS_INITIALIZATION_FAILED
#include "bridge.h"

UNCHANGED(curandCreateGenerator, curandGenerator_t *, curandRngType_t)
UNCHANGED(curandDestroyGenerator, curandGenerator_t)
UNCHANGED(curandSetPseudoRandomGeneratorSeed, curandGenerator_t, unsigned long long)
UNCHANGED(curandSetGeneratorOffset, curandGenerator_t, unsigned long long)
UNCHANGED(curandSetGeneratorOrdering, curandGenerator_t, curandOrdering_t)
UNCHANGED(curandGenerateUniform, curandGenerator_t, float *, size_t)
UNCHANGED(curandGenerateUniformDouble, curandGenerator_t, double *, size_t)
UNCHANGED(curandGenerateNormal, curandGenerator_t, float *, size_t, float, float)
UNCHANGED(curandGenerateNormalDouble, curandGenerator_t, double *, size_t, double, double)
