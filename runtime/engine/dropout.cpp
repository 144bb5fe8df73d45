// Dropout's mask, from the same random numbers as CNTK's, but many at a time.
#include "cntk.h"
#include "loops.h"

constexpr long WORDS = 312, HALF = WORDS / 2;

// CNTK's CPURNGHandle, which ends with the state of a std::mt19937_64.
class Microsoft::MSR::CNTK::RNGHandle {
public:
    void *methods;
    int device;
    uint64_t words[WORDS];
    size_t used;
};

INLINE uint64_t twisted(uint64_t word, uint64_t next, uint64_t far)
{
    uint64_t joined = (word & ~0x7FFFFFFFul) | (next & 0x7FFFFFFF);
    return far ^ (joined >> 1) ^ (-(joined & 1) & 0xB5026F5AA96619E9);
}

VECTORISED static void renew(uint64_t *words)
{
    uint64_t old[WORDS + 1];
    std::copy_n(words, WORDS, old);
    EACH(i, HALF) words[i] = twisted(old[i], old[i + 1], old[i + HALF]);
    old[WORDS] = words[0];
    EACH(i, HALF) words[HALF + i] = twisted(old[HALF + i], old[HALF + i + 1], words[i]);
}

VECTORISED static void draw(const uint64_t *words, long count, uint64_t last_dropped, float scale, float *mask)
{
    EACH(i, count) {
        uint64_t number = words[i] ^ ((words[i] >> 29) & 0x5555555555555555);
        number ^= (number << 17) & 0x71D67FFFEDA60000;
        number ^= (number << 37) & 0xFFF7EEE000000000;
        mask[i] = (number ^ (number >> 43)) <= last_dropped ? 0 : scale;
    }
}

template <class T> void Matrix<T>::SetUniformRandomMask(T rate, T scale, RNGHandle &random)
{
    if (!is_tuned() || !is_dense_on_cpu() || random.device != CPU)
        return (this->*cntks<&Matrix::SetUniformRandomMask>())(rate, scale, random);
    uint64_t last_dropped = 0; // CNTK divides a number by 2^64, and rounds twice before it compares
    for (uint64_t bit = 1ul << 63; bit; bit >>= 1)
        last_dropped |= T(double(last_dropped | bit) * 0x1p-64) <= rate ? bit : 0;
    T *mask = Data();
    for (size_t done = 0, all = count(), length; done < all; done += length, random.used += length) {
        if (random.used >= WORDS)
            renew(random.words), random.used = 0;
        length = std::min(all - done, WORDS - random.used);
        draw(random.words + random.used, length, last_dropped, scale, mask + done);
    }
}

template void Matrix<float>::SetUniformRandomMask(float, float, RNGHandle &);
