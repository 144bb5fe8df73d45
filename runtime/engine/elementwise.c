/* Activations, their gradients and arithmetic, as AVX2 loops on all threads.
 *
 * The arithmetic rounds where CNTK's does, and so gives the same bits. exp and tanh are worked out in
 * double precision and rounded once, which is at least as exact as the C library. */
#include "tensors.h"
#include <stdint.h>

#define PIECE 1024 /* numbers that a thread takes at a time */
#define INLINE FOR_AVX2 static inline __attribute__((always_inline))

typedef union {
    double number;
    uint64_t bits;
} double_or_bits;

/* Splits e^x as power * (1 + rest), where power is a power of two. */
INLINE double rest_of_exp(float x, double *power)
{
    const double ln_2 = 0x1.62e42fefa39efp-1, rounder = 0x1.8p52;
    x = x > 128 ? 128 : x; /* a float holds no result beyond these; a NaN passes */
    x = x < -128 ? -128 : x;
    double_or_bits twos = {__builtin_fma(x, 1 / ln_2, rounder)}; /* the low bits are an integer */
    double r = __builtin_fma(twos.number - rounder, -ln_2, x);
    *power = (double_or_bits){.bits = (twos.bits + 1023) << 52}.number;
    double series = 1.0 / 362880; /* Taylor's, good to 1e-11 */
    const double terms[] = {1.0 / 40320, 1.0 / 5040, 1.0 / 720, 1.0 / 120, 1.0 / 24, 1.0 / 6, 1.0 / 2, 1};
#pragma GCC unroll 8
    for (int i = 0; i < 8; i++)
        series = __builtin_fma(series, r, terms[i]);
    return series * r;
}

INLINE float exp_of(float x)
{
    double power, rest = rest_of_exp(x, &power);
    return __builtin_fma(power, rest, power);
}

INLINE float tanh_of(float x)
{
    double power, rest = rest_of_exp(2 * __builtin_fabsf(x), &power);
    double exp_less_one = __builtin_fma(power, rest, power - 1);
    return __builtin_copysignf(exp_less_one / (exp_less_one + 2), x);
}

INLINE float stable_sigmoid_of(float x)
{
    float small = exp_of(-__builtin_fabsf(x));
    return (x > 0 ? 1 : small) / (1 + small);
}

typedef void loop(int count, const float *as, const float *bs, float *out, float alpha, float beta);

#define LOOP(name, value)                                                                              \
    FOR_AVX2 static void name(int count, const float *as, const float *bs, float *out, float alpha, float beta) \
    {                                                                                                  \
        if (beta == 0)                                                                                 \
            EACH(out[i] = alpha * (value))                                                             \
        else                                                                                           \
            EACH(out[i] = alpha * (value) + beta * out[i])                                             \
    }
#define EACH(statement)                                    \
    {                                                      \
        _Pragma("omp simd") for (int i = 0; i < count; i++) \
        {                                                  \
            float a = as[i], b = bs[i];                    \
            (void)b;                                       \
            statement;                                     \
        }                                                  \
    }

LOOP(copy, a)
LOOP(negate, -a)
LOOP(sigmoid, 1 / (1 + exp_of(-a)))
LOOP(stable_sigmoid, stable_sigmoid_of(a))
LOOP(hyperbolic_tangent, tanh_of(a))
LOOP(relu, 0.5f * a + 0.5f * __builtin_fabsf(a))
LOOP(sum, a + b)
LOOP(difference, a - b)
LOOP(product, a * b)
/* In these, a is the gradient from above, and b is the function's output. */
LOOP(sigmoid_gradient, a * (b * (1 - b)))
LOOP(tanh_gradient, a * (1 - b * b))
LOOP(relu_gradient, b > 0 ? a : 0)

static loop *const LOOPS[] = {
    [COPY] = copy,
    [NEGATE] = negate,
    [SIGMOID] = sigmoid,
    [STABLE_SIGMOID] = stable_sigmoid,
    [TANH] = hyperbolic_tangent,
    [RELU] = relu,
    [SUM] = sum,
    [DIFFERENCE] = difference,
    [PRODUCT] = product,
    [SIGMOID_GRADIENT] = sigmoid_gradient,
    [TANH_GRADIENT] = tanh_gradient,
    [RELU_GRADIENT] = relu_gradient,
};

static bool is_one_number(const axes *steps) { return steps->count == 1 && steps->of[0] == 0; }

static bool suits_us(int op, const operation *job)
{
    if (op >= (int)(sizeof LOOPS / sizeof *LOOPS) || !LOOPS[op] || !job->sizes->count)
        return false;
    if (job->out_steps->of[0] != 1 || (size_t)job->a_steps->of[0] > 1 || (size_t)job->b_steps->of[0] > 1)
        return false;
    /* CNTK gives these to MKL, whose answers for infinities and NaN we keep. */
    bool is_plain = job->alpha == 1 && job->beta == 0 && job->sizes->count == 1;
    if (op == RELU)
        return is_plain && job->a_steps->of[0] == 1 && job->a != job->out;
    return !(op == PRODUCT && is_plain && (is_one_number(job->a_steps) || is_one_number(job->b_steps)));
}

/* An argument that stays the same along axis 0 is written out, so that one loop serves both. */
INLINE const float *piece_of(const float *numbers, ptrdiff_t step, int count, float *room)
{
    if (step)
        return numbers;
    float only = *numbers;
#pragma omp simd
    for (int i = 0; i < count; i++)
        room[i] = only;
    return room;
}

FOR_AVX2 static void run_piece(loop *run, const operation *job, size_t row, size_t start)
{
    ptrdiff_t a = start * job->a_steps->of[0], b = start * job->b_steps->of[0], out = start;
    for (size_t axis = 1; row; row /= job->sizes->of[axis++]) {
        ptrdiff_t index = row % job->sizes->of[axis];
        a += index * job->a_steps->of[axis];
        b += index * job->b_steps->of[axis];
        out += index * job->out_steps->of[axis];
    }
    size_t left = job->sizes->of[0] - start;
    int count = left < PIECE ? left : PIECE;
    float a_room[PIECE], b_room[PIECE];
    run(count, piece_of(job->a + a, job->a_steps->of[0], count, a_room),
        piece_of(job->b + b, job->b_steps->of[0], count, b_room), job->out + out, job->alpha, job->beta);
}

bool map_elements(int op, const operation *job)
{
    if (!suits_us(op, job))
        return false;
    size_t length = job->sizes->of[0], rows = 1;
    for (size_t axis = 1; axis < job->sizes->count; axis++)
        rows *= job->sizes->of[axis];
    if (rows * length < WORTH_THREADS) { /* even an idle OpenMP region costs a small model dearly */
        for (size_t row = 0; row < rows; row++)
            for (size_t start = 0; start < length; start += PIECE)
                run_piece(LOOPS[op], job, row, start);
        return true;
    }
#pragma omp parallel for collapse(2)
    for (size_t row = 0; row < rows; row++)
        for (size_t start = 0; start < length; start += PIECE)
            run_piece(LOOPS[op], job, row, start);
    return true;
}
