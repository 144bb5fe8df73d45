// exp and its kin, in a form that the compiler can vectorise. Each is within three roundings of
// the true value.
#pragma once
#include "loops.h"

INLINE float two_to(int32_t power) { return __builtin_bit_cast(float, (power + 127) << 23); }

// Splits e^x as 2^twos * (1 + rest).
INLINE float rest_of_exp(float x, int32_t &twos)
{
    const float ln_2 = 0x1.62e43p-1, rest_of_ln_2 = -0x1.05c61p-29, rounder = 0x1.8p23;
    float rounded = __builtin_fmaf(x, 1 / ln_2, rounder), whole = rounded - rounder;
    twos = __builtin_bit_cast(int32_t, rounded) - __builtin_bit_cast(int32_t, rounder);
    float r = __builtin_fmaf(whole, -rest_of_ln_2, __builtin_fmaf(whole, -ln_2, x));
    float series = 1.f / 5040; // Taylor's
    const float terms[] = {1.f / 720, 1.f / 120, 1.f / 24, 1.f / 6, 1.f / 2};
#pragma GCC unroll 5
    for (int i = 0; i < 5; i++)
        series = __builtin_fmaf(series, r, terms[i]);
    return __builtin_fmaf(series, r * r, r);
}

INLINE float exp_of(float x)
{
    x = 128 < x ? 128 : x; // a float holds no result beyond these; a NaN passes
    x = -128 > x ? -128 : x;
    int32_t twos;
    float rest = rest_of_exp(x, twos), half = two_to(twos >> 1); // one factor would not fit a float
    return __builtin_fmaf(half, rest, half) * two_to(twos - (twos >> 1));
}

INLINE float tanh_of(float x)
{
    int32_t twos;
    float size = __builtin_fabsf(x), rest = rest_of_exp(10 < size ? 20 : 2 * size, twos);
    float exp_less_one = __builtin_fmaf(two_to(twos), rest, two_to(twos) - 1);
    return __builtin_copysignf(exp_less_one / (exp_less_one + 2), x);
}

INLINE float sigmoid_of(float x)
{
    float small = exp_of(-__builtin_fabsf(x));
    return (x > 0 ? 1 : small) / (1 + small);
}
