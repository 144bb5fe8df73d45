// An array of any of the three types of number. The libraries compute in double.
#pragma once
#include "machine.h"
#include <bit>
#include <cmath>

enum Type { FLOAT, DOUBLE, HALF }; // as both cudaDataType and cudnnDataType_t number them

struct Numbers {
    const void *start;
    Type type;

    double operator[](size_t at) const
    {
        return type == FLOAT    ? ((float *)start)[at]
               : type == DOUBLE ? ((double *)start)[at]
                                : double(((_Float16 *)start)[at]);
    }
    void set(size_t at, double value) const
    {
        value = writes_nan ? NAN : value, has_written = true;
        type == FLOAT    ? void(((float *)start)[at] = value)
        : type == DOUBLE ? void(((double *)start)[at] = value)
                         : void(((_Float16 *)start)[at] = value);
    }
    // With a beta of 0 the old value is not read, and so may be NaN.
    void blend(size_t at, double value, double beta) const { set(at, beta == 0 ? value : value + beta * (*this)[at]); }
};

// What a tensor core keeps of a float32 factor: 10 bits after the point.
inline double as_tf32(double value)
{
    return std::bit_cast<float>((std::bit_cast<uint32_t>(float(value)) + 0x1000) & 0xffffe000);
}

// Defines a function of a library once for float and once for double.
#define FOR_BOTH_TYPES(DEFINE) DEFINE(S, float, FLOAT) DEFINE(D, double, DOUBLE)
