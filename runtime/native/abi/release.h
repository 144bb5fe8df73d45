// The runtime is compiled for one release of CNTK, which the Makefile names as 251, 260 or 270.
//
// The headers of this folder declare what we use of Microsoft's binaries, so that the compiler
// arrives at the same symbols. To define one of their functions is to take it over: original.h,
// in the folder of each system, says how. theirs.h, beside it, has the standard library's types as
// CNTK's compiler laid them out. All that passes between us and CNTK must be of those.
#pragma once

constexpr bool IS_2_5_1 = RELEASE == 251;
constexpr bool IS_2_6 = RELEASE == 260;
constexpr bool IS_BEFORE_2_7 = RELEASE < 270;
