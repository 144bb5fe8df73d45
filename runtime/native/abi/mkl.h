// The functions inside MKLML by which it chooses its code. Its public ones for this are missing.
#pragma once

enum MklInstructions { MKL_SSE4_2 = 0, MKL_AVX2 = 2, MKL_AVX512 = 4 };

extern "C" int mkl_serv_enable_instructions(MklInstructions highest);

// MKL asks this before it looks at the instruction sets, and takes its SSE2 code for a no.
extern "C" int mkl_serv_intel_cpu_true();
