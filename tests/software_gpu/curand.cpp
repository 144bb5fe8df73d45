// cuRAND 10, from NVIDIA's manual. The distributions are cuRAND's; the numbers themselves are not.
#include "numbers.h"

enum { NOT_INITIALIZED = 101, TYPE_ERROR = 103, LENGTH_NOT_MULTIPLE = 105, LAUNCH_FAILURE = 201 };

static inline int call(const char *name, const void *generator, const std::function<void()> &body)
{
    return generator ? run_call(name, LAUNCH_FAILURE, body) : NOT_INITIALIZED;
}

struct Generator {
    uint64_t seed = 0, offset = 0;

    // Above 0, and at most 1. It is a hash of the seed and the offset, so either can be set at any time.
    double next()
    {
        uint64_t bits = seed;
        for (uint64_t word : {uint64_t(1), offset++, uint64_t(2)}) {
            bits = (bits ^ word) * 0x9e3779b97f4a7c15;
            bits ^= bits >> 29;
        }
        return double((bits >> 11) + 1) / (uint64_t(1) << 53);
    }
};

API curandCreateGenerator(Generator **made, int kind)
{
    return kind / 100 == 1 ? *made = new Generator, 0 : TYPE_ERROR;
}
API curandDestroyGenerator(Generator *generator) { return delete generator, 0; }
API curandSetPseudoRandomGeneratorSeed(Generator *generator, uint64_t seed)
{
    return call(__func__, generator, [&] { generator->seed = seed; });
}
API curandSetGeneratorOffset(Generator *generator, uint64_t offset)
{
    return call(__func__, generator, [&] { generator->offset = offset; });
}
API curandSetGeneratorOrdering(Generator *generator, int ordering)
{
    return call(__func__, generator, [&] { REQUIRE(ordering >= 100 && ordering <= 102, TYPE_ERROR); });
}

static void uniform(Generator &generator, Numbers out, size_t count)
{
    REQUIRE(!count || on_device(out.start), LAUNCH_FAILURE);
    for (size_t at = 0; at < count; at++)
        out.set(at, generator.next());
}

static void normal(Generator &generator, Numbers out, size_t count, double mean, double deviation)
{
    REQUIRE(count % 2 == 0, LENGTH_NOT_MULTIPLE);
    REQUIRE(!count || on_device(out.start), LAUNCH_FAILURE);
    for (size_t at = 0; at < count; at += 2) {
        double radius = deviation * sqrt(-2 * log(generator.next())), angle = 2 * M_PI * generator.next();
        out.set(at, mean + radius * cos(angle));
        out.set(at + 1, mean + radius * sin(angle));
    }
}

API curandGenerateUniform(Generator *generator, float *out, size_t count)
{
    return call(__func__, generator, [&] { uniform(*generator, {out, FLOAT}, count); });
}
API curandGenerateUniformDouble(Generator *generator, double *out, size_t count)
{
    return call(__func__, generator, [&] { uniform(*generator, {out, DOUBLE}, count); });
}
API curandGenerateNormal(Generator *generator, float *out, size_t count, float mean, float deviation)
{
    return call(__func__, generator, [&] { normal(*generator, {out, FLOAT}, count, mean, deviation); });
}
API curandGenerateNormalDouble(Generator *generator, double *out, size_t count, double mean, double deviation)
{
    return call(__func__, generator, [&] { normal(*generator, {out, DOUBLE}, count, mean, deviation); });
}
