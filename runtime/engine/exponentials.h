// exp and its kin, in a form that the compiler can vectorise. They are worked out in double
// precision and rounded once, which is at least as exact as the C library.
#pragma once
#include "loops.h"

// Splits e^x as power * (1 + rest), where power is a power of two.
INLINE double rest_of_exp(float x, double &power)
{
    const double ln_2 = 0x1.62e42fefa39efp-1, rounder = 0x1.8p52;
    x = x > 128 ? 128 : x; // a float holds no result beyond these; a NaN passes
    x = x < -128 ? -128 : x;
    double twos = __builtin_fma(x, 1 / ln_2, rounder); // the low bits are an integer
    double r = __builtin_fma(twos - rounder, -ln_2, x);
    power = __builtin_bit_cast(double, (__builtin_bit_cast(uint64_t, twos) + 1023) << 52);
    double series = 1.0 / 362880; // Taylor's, good to 1e-11
    const double terms[] = {1.0 / 40320, 1.0 / 5040, 1.0 / 720, 1.0 / 120, 1.0 / 24, 1.0 / 6, 1.0 / 2, 1};
#pragma GCC unroll 8
    for (int i = 0; i < 8; i++)
        series = __builtin_fma(series, r, terms[i]);
    return series * r;
}

INLINE float exp_of(float x)
{
    double power, rest = rest_of_exp(x, power);
    return __builtin_fma(power, rest, power);
}

INLINE float tanh_of(float x)
{
    double power, rest = rest_of_exp(2 * __builtin_fabsf(x), power);
    double exp_less_one = __builtin_fma(power, rest, power - 1);
    return __builtin_copysignf(exp_less_one / (exp_less_one + 2), x);
}

INLINE float sigmoid_of(float x)
{
    float small = exp_of(-__builtin_fabsf(x));
    return (x > 0 ? 1 : small) / (1 + small);
}
