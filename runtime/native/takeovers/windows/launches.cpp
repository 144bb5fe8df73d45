// Leads the launches of a GPU's kernels through gpu_access/launches.cpp, which raises a failure.
// CUDA is loaded only when it is first called, since the CPU's stack does not have it.
#include "original.h"

// NOLINTNEXTLINE(bugprone-suspicious-include)
#include "../gpu_access/launches.cpp"

template <class Function> static Function *of_cuda(Function &, const char *name)
{
    return reinterpret_cast<Function *>(optional_function("cudart64_100.dll", name));
}

extern "C" {

int cudaLaunchKernel(const void *kernel, Dim3 grid, Dim3 block, void **arguments, size_t shared,
                     void *stream)
{
    static auto *own = of_cuda(cudaLaunchKernel, "cudaLaunchKernel");
    return own(kernel, grid, block, arguments, shared, stream);
}

int cudaGetLastError() { return of_cuda(cudaGetLastError, "cudaGetLastError")(); }

const char *cudaGetErrorString(int status)
{
    return of_cuda(cudaGetErrorString, "cudaGetErrorString")(status);
}

int instead_of_cudaLaunchKernel(const void *kernel, Dim3 grid, Dim3 block, void **arguments,
                                size_t shared, void *stream)
{
    return cntk_env_launch(kernel, grid, block, arguments, shared, stream);
}

} // extern "C"
