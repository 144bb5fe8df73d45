// Activations, their gradients, arithmetic and comparisons, vectorised and on all threads.
// The arithmetic rounds where CNTK's does, and so gives the same bits.
#include "exponentials.h"
#include "tensors.h"

// The operator, its number of arguments, and its value. In a gradient, a is the gradient from above
// and b is the function's output.
#define FUNCTIONS(ROW)                                                            \
    ROW(COPY, 1, a)                                                               \
    ROW(NEGATE, 1, -a)                                                            \
    ROW(ABS, 1, __builtin_fabsf(a))                                               \
    ROW(SQUARE, 1, a * a)                                                         \
    ROW(ROOT, 1, __builtin_sqrtf(a > 0 ? a : 0))                                  \
    ROW(EXP, 1, exp_of(a))                                                        \
    ROW(SIGMOID, 1, 1 / (1 + exp_of(-a)))                                         \
    ROW(STABLE_SIGMOID, 1, sigmoid_of(a))                                         \
    ROW(TANH, 1, tanh_of(a))                                                      \
    ROW(RELU, 1, a <= 0 ? 0 : a) /* a NaN passes */                               \
    ROW(SUM, 2, a + b)                                                            \
    ROW(DIFFERENCE, 2, a - b)                                                     \
    ROW(PRODUCT, 2, a * b)                                                        \
    ROW(COPY_IF, 2, a != 0 ? b : 0)                                               \
    ROW(COPY_IF_NOT, 2, a == 0 ? b : 0)                                           \
    ROW(LESS, 2, a < b ? 1.f : 0.f)                                               \
    ROW(EQUAL, 2, a == b ? 1.f : 0.f)                                             \
    ROW(GREATER, 2, a > b ? 1.f : 0.f)                                            \
    ROW(GREATER_EQUAL, 2, a >= b ? 1.f : 0.f)                                     \
    ROW(NOT_EQUAL, 2, a != b ? 1.f : 0.f)                                         \
    ROW(LESS_EQUAL, 2, a <= b ? 1.f : 0.f)                                        \
    ROW(SIGMOID_GRADIENT, 2, a * (b * (1 - b)))                                   \
    ROW(TANH_GRADIENT, 2, a * (1 - b * b))                                        \
    ROW(RELU_GRADIENT, 2, b > 0 ? a : 0)                                          \
    ROW(CHOICE, 3, a != 0 ? b : c)                                                \
    ROW(CLIP, 3, c < a ? a : c > b ? b : c)                                       \
    ROW(COPY_IF_EQUAL, 3, a == b ? c : 0)                                         \
    ROW(TIMES_EXP_OF_DIFFERENCE, 3, a * exp_of(b - c))

#define DEFINE_LOOP(op, arity, value)                                                                       \
    INLINE float value_of_##op(float a, float b, float c) { return value; }                                 \
    VECTORISED static void loop_##op(long count, const Arguments &given, float *out, float alpha, float beta) \
    {                                                                                                       \
        const float *as = given[0], *bs = given[arity > 1], *cs = given[arity - 1];                         \
        if (beta == 0) {                                                                                    \
            EACH(i, count) out[i] = alpha * value_of_##op(as[i], bs[i], cs[i]);                             \
        } else {                                                                                            \
            EACH(i, count) out[i] = alpha * value_of_##op(as[i], bs[i], cs[i]) + beta * out[i];             \
        }                                                                                                   \
    }
FUNCTIONS(DEFINE_LOOP)

Loop loop_for(int op)
{
#define CHOOSE(op, arity, value) case op: return loop_##op;
    switch (op) {
        FUNCTIONS(CHOOSE)
    }
    return nullptr;
}

VECTORISED static const float *gather(const float *numbers, ptrdiff_t step, long count, float *room)
{
    if (float only = *numbers; step == 0) {
        EACH(i, count) room[i] = only;
    } else {
        EACH(i, count) room[i] = numbers[i * step];
    }
    return room;
}

Gathered::Gathered(const Operation &job, const Place &place, const Steps *steps, long count) : arguments(place.arguments)
{
    for (int i = 0; i < job.arity; i++)
        if (steps[i].of[0] != 1)
            arguments[i] = gather(arguments[i], steps[i].of[0], count, room[i]);
}

bool map_elements(int op, const Operation &job)
{
    if (!job.sizes.count || job.steps[job.arity].of[0] != 1)
        return false;
    Loop loop = loop_for(op);
    if (job.sizes.count == 1 && job.sizes.of[0] <= PIECE) { // a small model consists of these
        Gathered gathered(job, {job.arguments, job.out}, job.steps, job.sizes.of[0]);
        return loop(job.sizes.of[0], gathered.arguments, job.out, job.alpha, job.beta), true;
    }
    long effort = op == EXP || op == TANH || op == SIGMOID || op == STABLE_SIGMOID ? 4 : 1;
    // A task is a piece of one long row, or else several short rows.
    long length = job.sizes.of[0], height = job.sizes.count > 1 ? job.sizes.of[1] : 1, layers = product_of(job.sizes, 2);
    long rows = std::max(1L, PIECE / std::max(1L, length)), pieces = (length + PIECE - 1) / PIECE, bands = (height + rows - 1) / rows;
    side_by_side(pieces * bands * layers, length * height * layers * effort, [&](long task) {
        long start = task % pieces * PIECE, count = std::min(PIECE, length - start), first = task / pieces % bands * rows;
        Place place = place_of(job, task / pieces / bands, 2).along(job, job.steps, 0, start);
        for (long row = first; row < std::min(height, first + rows); row++) {
            Place own = place.along(job, job.steps, 1, row);
            loop(count, Gathered(job, own, job.steps, count).arguments, own.out, job.alpha, job.beta);
        }
    });
    return true;
}

// A gradient that several nodes add to is first set to zero.
template <class T> void Matrix<T>::SetValue(T value)
{
    if (!is_tuned() || value != 0 || !is_dense_on_cpu() || count() < 32 * PIECE)
        return (this->*cntks<static_cast<void (Matrix::*)(T)>(&Matrix::SetValue)>())(value);
    T *numbers = Data();
    in_pieces(count(), [&](long start, long length) { std::memset(numbers + start, 0, length * sizeof(T)); });
}
template void Matrix<float>::SetValue(float);
