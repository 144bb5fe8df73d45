// CNTK launches most kernels without asking how that went, and then uses whatever the result held
// before. Its libraries call this function in place of cudaLaunchKernel.
#include <cstdio>
#include <stdexcept>

struct Dim3 {
    unsigned x, y, z;
};

extern "C" {
int cudaLaunchKernel(const void *kernel, Dim3 grid, Dim3 block, void **arguments, size_t shared, void *stream);
int cudaGetLastError();
const char *cudaGetErrorString(int status);

int cntk_env_launch(const void *kernel, Dim3 grid, Dim3 block, void **arguments, size_t shared, void *stream)
{
    // CNTK launches kernels for empty matrices too. CUDA refuses those, but no work is lost.
    if (!grid.x || !grid.y || !grid.z || !block.x || !block.y || !block.z)
        return 0;
    int status = cudaLaunchKernel(kernel, grid, block, arguments, shared, stream);
    if (!status)
        return 0;
    cudaGetLastError(); // so that the error is not blamed on a later call as well
    char message[300];
    snprintf(message, sizeof message, "CUDA failure %d: %s, at the launch of a kernel with %u threads in a block", status,
             cudaGetErrorString(status), block.x * block.y * block.z);
    throw std::runtime_error(message);
}
}
