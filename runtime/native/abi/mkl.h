// The functions of MKLML by which it chooses its code and its threads. Those for the code are
// internal ones, since it lacks the public ones.
#pragma once

enum MklInstructions { MKL_SSE4_2 = 0, MKL_AVX2 = 2, MKL_AVX512 = 4 };

extern "C" int mkl_serv_enable_instructions(MklInstructions highest);

// MKL asks this before it looks at the instruction sets, and takes its SSE2 code for a no.
extern "C" int mkl_serv_intel_cpu_true();

// It holds for the calling thread, and gives the last such count. 0 stands for none.
extern "C" int MKL_Set_Num_Threads_Local(int count);
