// How many threads CNTK trains with. Each Trainer asks for one on every processor, whatever the
// user's variables say. And CNTK tells only Microsoft's OpenMP, while our loops run on Intel's.
#include "helpers/tuning.h"
#include "original.h"
#include <algorithm>
#include <initializer_list>

extern "C" {

// These three are of Intel's OpenMP.
void omp_set_num_threads(int count);
int omp_get_thread_limit();
int kmp_get_library();

int MKL_Get_Max_Threads();
void MKL_Set_Num_Threads(int count);
unsigned _Thrd_hardware_concurrency(); // NOLINT(bugprone-reserved-identifier)

// MKL's convolution for AVX2 is wrong, or hangs, if it has planned for more threads than it gets.
static int within_the_limit(int count)
{
    constexpr int SERIAL = 1;
    return kmp_get_library() == SERIAL ? 1 : std::min(count, omp_get_thread_limit());
}

// python/native_code.py calls it, since a gradient can be asked for with no Trainer.
void cntk_env_limit_threads()
{
    int planned = MKL_Get_Max_Threads();
    if (within_the_limit(planned) < planned)
        MKL_Set_Num_Threads(within_the_limit(planned));
}

unsigned instead_of__Thrd_hardware_concurrency() // NOLINT(bugprone-reserved-identifier)
{
    for (const char *name : {"MKL_NUM_THREADS", "OMP_NUM_THREADS"}) {
        int count = tuning_enabled() && is_set(name) ? atoi(getenv(name)) : 0;
        if (count > 0)
            return within_the_limit(count);
    }
    return within_the_limit(static_cast<int>(_Thrd_hardware_concurrency()));
}

void instead_of_omp_set_num_threads(int count)
{
    static auto *microsofts = reinterpret_cast<decltype(&omp_set_num_threads)>(
        optional_function("vcomp140.dll", "omp_set_num_threads"));
    microsofts(count);
    omp_set_num_threads(count);
}

} // extern "C"
