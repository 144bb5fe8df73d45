// Dropout's mask, from the same random numbers as std::mt19937_64 gives, but many at a time.
#pragma once
#include <cstddef>
#include <cstdint>

namespace kernels {

// The state of that generator.
struct Twister {
    static constexpr ptrdiff_t WORDS = 312;
    uint64_t words[WORDS];
    size_t used;
};

// Each number of the mask becomes 0 at that rate, and otherwise the scale.
void draw_mask(Twister &twister, float rate, float scale, ptrdiff_t count, float *mask);

// Tells how many numbers have been drawn to get from one state to a later one.
size_t draws_between(Twister earlier, const Twister &later);

} // namespace kernels
