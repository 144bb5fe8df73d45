// How many threads CNTK trains with. Each Trainer asks for one on every processor, whatever the
// user's variables say. And CNTK tells only Microsoft's OpenMP, while our loops run on Intel's.
#include "helpers/tuning.h"
#include "original.h"
#include <initializer_list>

extern "C" {

void omp_set_num_threads(int count);   // Intel's
unsigned _Thrd_hardware_concurrency(); // NOLINT(bugprone-reserved-identifier)

unsigned instead_of__Thrd_hardware_concurrency() // NOLINT(bugprone-reserved-identifier)
{
    for (const char *name : {"MKL_NUM_THREADS", "OMP_NUM_THREADS"}) {
        int count = tuning_enabled() && is_set(name) ? atoi(getenv(name)) : 0;
        if (count > 0)
            return count;
    }
    return _Thrd_hardware_concurrency();
}

void instead_of_omp_set_num_threads(int count)
{
    static auto *microsofts = reinterpret_cast<decltype(&omp_set_num_threads)>(
        optional_function("vcomp140.dll", "omp_set_num_threads"));
    microsofts(count);
    omp_set_num_threads(count);
}

} // extern "C"
