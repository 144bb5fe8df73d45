// On Windows, CNTK was built with Visual C++ 2017's standard library, and we use LLVM's.
#pragma once
#include "kernels/dropout.h"
#include "their_containers.h"
#include "their_pointers.h"
#include <algorithm>

namespace theirs {

// std::mt19937_64. It has room for two rounds of words, and fills the halves in turn.
class Twister {
    static constexpr unsigned WORDS = kernels::Twister::WORDS;

    unsigned used;
    uint64_t halves[2][WORDS];

public:
    operator kernels::Twister() const
    {
        bool is_in_second = used > WORDS;
        kernels::Twister plain{{}, is_in_second ? used - WORDS : used};
        std::copy_n(halves[is_in_second ? 1 : 0], WORDS, plain.words);
        return plain;
    }

    Twister &operator=(const kernels::Twister &plain)
    {
        std::copy_n(plain.words, WORDS, halves[0]);
        used = plain.used;
        return *this;
    }
};

} // namespace theirs
