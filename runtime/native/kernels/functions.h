// The element-wise functions. The arithmetic rounds where CNTK's does, and so gives the same bits.
#pragma once
#include "kernels/exponentials.h"

namespace kernels::functions {

inline float copy(float a) { return a; }
inline float negate(float a) { return -a; }
inline float magnitude(float a) { return __builtin_fabsf(a); }
inline float square(float a) { return a * a; }
inline float root(float a) { return __builtin_sqrtf(a > 0 ? a : 0); }
inline float exponential(float a) { return exp_of(a); }
inline float plain_sigmoid(float a) { return 1 / (1 + exp_of(-a)); }
inline float stable_sigmoid(float a) { return sigmoid_of(a); }
inline float hyperbolic_tangent(float a) { return tanh_of(a); }
inline float relu(float a) { return a <= 0 ? 0 : a; } // a NaN passes

inline float sum(float a, float b) { return a + b; }
inline float difference(float a, float b) { return a - b; }
inline float product(float a, float b) { return a * b; }
inline float copy_if(float condition, float b) { return condition != 0 ? b : 0; }
inline float copy_if_not(float condition, float b) { return condition == 0 ? b : 0; }
inline float less(float a, float b) { return a < b ? 1 : 0; }
inline float equal(float a, float b) { return a == b ? 1 : 0; }
inline float greater(float a, float b) { return a > b ? 1 : 0; }
inline float greater_equal(float a, float b) { return a >= b ? 1 : 0; }
inline float not_equal(float a, float b) { return a != b ? 1 : 0; }
inline float less_equal(float a, float b) { return a <= b ? 1 : 0; }

// y is the function's output, and dy its gradient.
inline float sigmoid_gradient(float dy, float y) { return dy * (y * (1 - y)); }
inline float tanh_gradient(float dy, float y) { return dy * (1 - y * y); }
inline float relu_gradient(float dy, float y) { return y > 0 ? dy : 0; }

inline float choice(float condition, float b, float c) { return condition != 0 ? b : c; }
inline float copy_if_equal(float a, float b, float c) { return a == b ? c : 0; }
inline float times_exp_of_difference(float a, float b, float c) { return a * exp_of(b - c); }

inline float clip(float least, float most, float x)
{
    float capped = x > most ? most : x;
    return x < least ? least : capped;
}

} // namespace kernels::functions
