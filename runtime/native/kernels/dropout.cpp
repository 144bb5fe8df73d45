#include "kernels/dropout.h"
#include "kernels/instructions.h"

namespace kernels {
namespace {

constexpr ptrdiff_t WORDS = Twister::WORDS;
constexpr ptrdiff_t HALF = WORDS / 2;

uint64_t twisted(uint64_t word, uint64_t next, uint64_t far)
{
    constexpr uint64_t LOW_BITS = 0x7FFFFFFF;
    uint64_t joined = (word & ~LOW_BITS) | (next & LOW_BITS);
    return far ^ (joined >> 1) ^ (-(joined & 1) & 0xB5026F5AA96619E9);
}

uint64_t tempered(uint64_t word)
{
    word ^= (word >> 29) & 0x5555555555555555;
    word ^= (word << 17) & 0x71D67FFFEDA60000;
    word ^= (word << 37) & 0xFFF7EEE000000000;
    return word ^ (word >> 43);
}

void renew(uint64_t *words)
{
    uint64_t room[WORDS + 1];
    uint64_t *old = room;
    std::copy_n(words, WORDS, old);
    vector_loop(HALF, [=](ptrdiff_t i) { words[i] = twisted(old[i], old[i + 1], old[i + HALF]); });
    old[WORDS] = words[0];
    vector_loop(HALF, [=](ptrdiff_t i) {
        words[HALF + i] = twisted(old[HALF + i], old[HALF + i + 1], words[i]);
    });
}

// CNTK divides a number by 2^64, and rounds twice before it compares that with the rate.
uint64_t last_dropped_at(float rate)
{
    uint64_t last = 0;
    for (uint64_t bit = uint64_t{1} << 63; bit != 0; bit >>= 1) {
        if (static_cast<float>(static_cast<double>(last | bit) * 0x1p-64) <= rate)
            last |= bit;
    }
    return last;
}

} // namespace

void draw_mask(Twister &twister, float rate, float scale, ptrdiff_t count, float *mask)
{
    uint64_t last_dropped = last_dropped_at(rate);
    while (count > 0) {
        if (twister.used >= WORDS) {
            renew(twister.words);
            twister.used = 0;
        }
        const uint64_t *words = twister.words + twister.used;
        ptrdiff_t length = std::min(count, WORDS - static_cast<ptrdiff_t>(twister.used));
        vector_loop(length,
                    [=](ptrdiff_t i) { mask[i] = tempered(words[i]) <= last_dropped ? 0 : scale; });
        twister.used += length;
        mask += length;
        count -= length;
    }
}

size_t draws_between(Twister earlier, const Twister &later)
{
    size_t renewed = 0;
    for (; earlier.words[0] != later.words[0]; renewed += WORDS)
        renew(earlier.words);
    return renewed + later.used - earlier.used;
}

} // namespace kernels
