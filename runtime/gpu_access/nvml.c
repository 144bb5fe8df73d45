/* Stands between CNTK's GPU build and the driver's libnvidia-ml.so.1, so that CNTK loads on a
 * machine with no driver. It has a soname of its own and looks the real library up at run time:
 * a stand-in under the driver's name would hide the driver. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#define NVML_ERROR_DRIVER_NOT_LOADED 9
#define NVML_ERROR_FUNCTION_NOT_FOUND 13

static void *nvml;

static void *open_driver_library(const char *soname)
{
    /* WSL2 and GKE keep the driver in folders that not every distribution lists in ld.so.conf. */
    const char *const folders[] = {"", "/usr/lib/wsl/lib/", "/usr/local/nvidia/lib64/", NULL};
    void *library = NULL;
    for (const char *const *folder = folders; *folder && !library; folder++) {
        char path[64];
        snprintf(path, sizeof path, "%s%s", *folder, soname);
        library = dlopen(path, RTLD_LAZY);
    }
    return library;
}

__attribute__((constructor)) static void find_driver(void)
{
    nvml = open_driver_library("libnvidia-ml.so.1");
    /* The CUDA runtime opens it by soname, and so gets this one. */
    open_driver_library("libcuda.so.1");
    /* For a card newer than the release, the driver compiles CNTK, cuBLAS and cuDNN, which can take
     * half an hour. The default cache is too small to keep the result; this is the largest. */
    setenv("CUDA_CACHE_MAXSIZE", "4294967296", 0);
}

/* Every argument of these functions is an integer or a pointer, and none takes more than three. */
#define FORWARD(name)                                                        \
    int name(void *a, void *b, void *c)                                      \
    {                                                                        \
        if (!nvml)                                                           \
            return NVML_ERROR_DRIVER_NOT_LOADED;                             \
        int (*real)(void *, void *, void *) = dlsym(nvml, #name);            \
        return real ? real(a, b, c) : NVML_ERROR_FUNCTION_NOT_FOUND;         \
    }

FORWARD(nvmlInit_v2)
FORWARD(nvmlShutdown)
FORWARD(nvmlDeviceGetComputeRunningProcesses)
FORWARD(nvmlDeviceGetHandleByIndex_v2)
FORWARD(nvmlDeviceGetMemoryInfo)
FORWARD(nvmlDeviceGetPciInfo_v3)
FORWARD(nvmlDeviceGetUUID)
FORWARD(nvmlDeviceGetUtilizationRates)
FORWARD(nvmlSystemGetProcessName)

const char *nvmlErrorString(int result)
{
    const char *(*real)(int) = nvml ? dlsym(nvml, "nvmlErrorString") : NULL;
    return real ? real(result) : "Driver Not Loaded";
}
