// exp and its kin, in a form that the compiler can vectorise. Each is within three roundings of
// the true value.
#pragma once
#include <cstdint>

namespace kernels {

inline float two_to(int32_t power)
{
    return __builtin_bit_cast(float, (static_cast<uint32_t>(power) + 127) << 23);
}

// e^x is 2^twos * (1 + rest).
struct SplitPower {
    int32_t twos;
    float rest;
};

inline SplitPower split_exp(float x)
{
    const float ln_2 = 0x1.62e43p-1;
    const float rest_of_ln_2 = -0x1.05c61p-29;
    const float rounder = 0x1.8p23; // a sum of this size has no digits after the point
    float rounded = __builtin_fmaf(x, 1 / ln_2, rounder);
    float whole = rounded - rounder;
    uint32_t twos = __builtin_bit_cast(uint32_t, rounded) - __builtin_bit_cast(uint32_t, rounder);
    float small = __builtin_fmaf(whole, -rest_of_ln_2, __builtin_fmaf(whole, -ln_2, x));

    float series = 1.F / 5040; // Taylor's
    series = __builtin_fmaf(series, small, 1.F / 720);
    series = __builtin_fmaf(series, small, 1.F / 120);
    series = __builtin_fmaf(series, small, 1.F / 24);
    series = __builtin_fmaf(series, small, 1.F / 6);
    series = __builtin_fmaf(series, small, 1.F / 2);
    return {static_cast<int32_t>(twos), __builtin_fmaf(series, small * small, small)};
}

inline float exp_of(float x)
{
    x = 128 < x ? 128 : x; // a float holds no result beyond these; a NaN passes
    x = -128 > x ? -128 : x;
    SplitPower power = split_exp(x);
    int32_t half = power.twos >> 1; // one factor would not fit a float
    return __builtin_fmaf(two_to(half), power.rest, two_to(half)) * two_to(power.twos - half);
}

inline float tanh_of(float x)
{
    float size = __builtin_fabsf(x);
    SplitPower power = split_exp(10 < size ? 20 : 2 * size);
    float exp_less_one = __builtin_fmaf(two_to(power.twos), power.rest, two_to(power.twos) - 1);
    return __builtin_copysignf(exp_less_one / (exp_less_one + 2), x);
}

inline float sigmoid_of(float x)
{
    float small = exp_of(-__builtin_fabsf(x));
    return (x > 0 ? 1 : small) / (1 + small);
}

inline double tanh_of(double x) { return __builtin_tanh(x); }
inline double sigmoid_of(double x) { return 1 / (1 + __builtin_exp(-x)); }

} // namespace kernels
