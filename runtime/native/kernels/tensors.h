// An operation on tensors of floats: a function of up to three arguments at each place, and perhaps
// a reduction of its values along some axes.
#pragma once
#include "kernels/instructions.h"
#include "kernels/threads.h"
#include <array>
#include <cstddef>
#include <type_traits>

namespace kernels {

constexpr int MOST_ARGUMENTS = 3;
using Arguments = std::array<const float *, MOST_ARGUMENTS>;

// A result becomes alpha * the new value + beta * what it held. A beta of 0 does not read it.
struct Blend {
    float alpha = 1;
    float beta = 0;
};

// Rows of numbers that lie side by side, and the steps from one row to the next.
struct Rows {
    ptrdiff_t length;
    ptrdiff_t count = 1;
    std::array<ptrdiff_t, MOST_ARGUMENTS> argument_steps{};
    ptrdiff_t result_step = 0;
};

// Applies a function to each of those numbers.
using Loop = void (*)(const Rows &rows, const Arguments &arguments, float *out, Blend blend);

template <auto function>
void loop_of(const Rows &rows, const Arguments &given, float *first_out, Blend blend)
{
    vectorised([&rows, &given, first_out, blend] {
        for (ptrdiff_t row = 0; row < rows.count; row++) {
            const float *a = given[0] + row * rows.argument_steps[0];
            const float *b = given[1] + row * rows.argument_steps[1];
            const float *c = given[2] + row * rows.argument_steps[2];
            float *out = first_out + row * rows.result_step;
            auto value = [=](ptrdiff_t i) {
                if constexpr (std::is_invocable_v<decltype(function), float>)
                    return blend.alpha * function(a[i]);
                else if constexpr (std::is_invocable_v<decltype(function), float, float>)
                    return blend.alpha * function(a[i], b[i]);
                else
                    return blend.alpha * function(a[i], b[i], c[i]);
            };
            if (blend.beta == 0)
                each(rows.length, [=](ptrdiff_t i) { out[i] = value(i); });
            else
                each(rows.length, [=](ptrdiff_t i) { out[i] = value(i) + blend.beta * out[i]; });
        }
    });
}

struct Function {
    Loop loop = nullptr;
    ptrdiff_t effort = 1; // as a multiple of an addition's
    bool is_copy = false; // a reduction can then read the argument itself
};

// Some axes, and the steps along them in each tensor. Axis 0 changes fastest.
struct Axes {
    int arity;
    size_t rank;
    const size_t *sizes;
    std::array<const ptrdiff_t *, MOST_ARGUMENTS> argument_steps;
    const ptrdiff_t *result_steps;

    ptrdiff_t size(size_t axis) const
    {
        return axis < rank ? static_cast<ptrdiff_t>(sizes[axis]) : 1;
    }

    ptrdiff_t count(size_t first_axis = 0) const
    {
        ptrdiff_t product = 1;
        for (size_t axis = first_axis; axis < rank; axis++)
            product *= size(axis);
        return product;
    }
};

// A place in each argument and in the result.
struct Place {
    Arguments arguments;
    float *out;

    Place along(const Axes &axes, size_t axis, ptrdiff_t distance) const
    {
        Place moved = *this;
        if (distance == 0) // the axis need not exist
            return moved;
#pragma GCC unroll 3
        for (int i = 0; i < MOST_ARGUMENTS; i++)
            moved.arguments[i] += i < axes.arity ? distance * axes.argument_steps[i][axis] : 0;
        moved.out += distance * axes.result_steps[axis];
        return moved;
    }

    // The place of that number, counted along the axes from first_axis on.
    Place at(const Axes &axes, ptrdiff_t number, size_t first_axis = 0) const
    {
        Place moved = *this;
        for (size_t axis = first_axis; number > 0; axis++) {
            moved = moved.along(axes, axis, number % axes.size(axis));
            number /= axes.size(axis);
        }
        return moved;
    }
};

struct Operation {
    Function function;
    Place start;
    Blend blend;
    Axes kept;
    Axes reduced;
};

// Up to a piece of each argument along axis 0, copied if its numbers do not lie side by side.
class Gathered {
    float room[MOST_ARGUMENTS][PIECE];

public:
    Arguments arguments;
    Gathered(const Place &place, const Axes &axes, ptrdiff_t count);
};

// Maps that many rows of that length from a place on, along the first two axes and on this thread.
void map_band(const Operation &operation, const Place &place, ptrdiff_t length, ptrdiff_t height);

enum class Reduction { SUM, MAX, LOG_SUM };

// Each returns false, with nothing written, for an operation that it has no quick way to do.
bool map_elements(const Operation &operation);
bool reduce_elements(const Operation &operation, Reduction reduction);

void log_softmax(ptrdiff_t samples, ptrdiff_t width, const float *x, float *y);
void exponentiate(ptrdiff_t count, float *numbers);
void fill(ptrdiff_t count, float *numbers, float value);

} // namespace kernels
