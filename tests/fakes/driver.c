/* Stands in for both of the NVIDIA driver's libraries, with the return codes of nvml.h and cuda.h.
 * Defined by the compiler: VERSION, CARDS as {name, major, minor, MiB}, NVML_INIT, CUDA_INIT, and
 * optionally HANG or CRASH. It can describe cards, but not compute. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { CUDA_ERROR_INVALID_VALUE = 1, CUDA_ERROR_NO_DEVICE = 100, CUDA_ERROR_INVALID_DEVICE = 101 };

static const struct { const char *name; int major, minor; size_t mebibytes; } cards[] = {CARDS};
static const int installed = sizeof cards / sizeof *cards;
static int visible[16], count;

int nvmlInit_v2(void)
{
#ifdef HANG
    for (;;)
        sleep(60);
#endif
#ifdef CRASH
    raise(SIGSEGV);
#endif
    return NVML_INIT;
}

int nvmlSystemGetDriverVersion(char *text, unsigned size) { return !snprintf(text, size, VERSION); }
int nvmlDeviceGetCount_v2(unsigned *out) { return *out = installed, 0; }
const char *nvmlErrorString(int status) { return "from the stand-in driver"; }

/* CUDA takes the indices up to the first that is not a card's. */
int cuInit(unsigned flags)
{
    const char *list = getenv("CUDA_VISIBLE_DEVICES");
    if (CUDA_INIT)
        return CUDA_INIT;
    for (count = 0; count < installed; count++) {
        char *end = NULL;
        long index = list ? strtol(list, &end, 10) : count;
        if (list && (end == list || index < 0 || index >= installed))
            break;
        visible[count] = index;
        list = list ? end + (*end == ',') : NULL;
    }
    return count ? 0 : CUDA_ERROR_NO_DEVICE;
}

int cuDeviceGetCount(int *out) { return *out = count, 0; }

int cuDeviceGet(int *out, int ordinal)
{
    return ordinal < count ? (*out = visible[ordinal], 0) : CUDA_ERROR_INVALID_DEVICE;
}

int cuDeviceGetName(char *text, int size, int card) { return !snprintf(text, size, "%s", cards[card].name); }
int cuDeviceTotalMem_v2(size_t *out, int card) { return *out = cards[card].mebibytes << 20, 0; }

int cuDeviceGetAttribute(int *out, int attribute, int card)
{
    if (attribute != 75 && attribute != 76)
        return CUDA_ERROR_INVALID_VALUE;
    return *out = attribute == 75 ? cards[card].major : cards[card].minor, 0;
}
