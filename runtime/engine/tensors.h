// CNTK's operations on tensors of floats: a function of up to three arguments at each place, and
// perhaps a reduction of its values along some axes.
#pragma once
#include "cntk.h"
#include "loops.h"

constexpr int MOST_ARGUMENTS = 3;
using Arguments = std::array<const float *, MOST_ARGUMENTS>;

// out = alpha * value + beta * out, for that many numbers. A beta of 0 does not read out.
using Loop = void (*)(long count, const Arguments &, float *out, float alpha, float beta);

struct Operation {
    int arity;
    Arguments arguments;
    float *out;
    float alpha, beta;
    const Sizes &sizes, &reduced;
    const Steps *steps, *reduced_steps; // one for each argument, and then one for the result
};

inline size_t product_of(const Sizes &sizes, size_t first_axis = 0)
{
    size_t product = 1;
    for (size_t axis = first_axis; axis < sizes.count; axis++)
        product *= sizes.of[axis];
    return product;
}

// A place in each argument and in the result.
struct Place {
    Arguments arguments;
    float *out;

    Place along(const Operation &job, const Steps *steps, size_t axis, ptrdiff_t distance) const
    {
        Place moved = *this;
#pragma GCC unroll 3
        for (int i = 0; i < MOST_ARGUMENTS; i++)
            moved.arguments[i] += i < job.arity ? distance * steps[i].of[axis] : 0;
        moved.out += distance * steps[job.arity].of[axis];
        return moved;
    }
};

// The place of that number, counted along the result's axes from first_axis on.
inline Place place_of(const Operation &job, size_t number, size_t first_axis)
{
    Place place{job.arguments, job.out};
    for (size_t axis = first_axis; number; number /= job.sizes.of[axis++])
        place = place.along(job, job.steps, axis, number % job.sizes.of[axis]);
    return place;
}

// Where an argument's numbers along axis 0 do not lie side by side, this lays them out so.
class Gathered {
    float room[MOST_ARGUMENTS][PIECE];

public:
    Arguments arguments;
    Gathered(const Operation &, const Place &, const Steps *, long count);
};

Loop loop_for(int op); // null for a function that is left to CNTK
// Each returns false, with nothing written, for a job that it leaves to CNTK.
bool map_elements(int op, const Operation &);
bool reduce_elements(int op, int reduction, const Operation &);
