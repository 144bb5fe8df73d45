// The driver's two libraries, libcuda and NVML, as far as CNTK and cntk-env ask them.
#include "machine.h"
#include <cstdio>
#include <cstring>

enum { CUDA_INVALID_VALUE = 1, CUDA_NO_DEVICE = 100, CUDA_INVALID_DEVICE = 101, NVML_INVALID_ARGUMENT = 2 };

API cuInit(unsigned) { return visible_cards().empty() ? CUDA_NO_DEVICE : 0; }
API cuDriverGetVersion(int *version) { return *version = 13000, 0; }
API cuDeviceGetCount(int *count) { return *count = visible_cards().size(), 0; }
API cuDeviceGet(int *card, unsigned ordinal)
{
    return ordinal < visible_cards().size() ? *card = ordinal, 0 : CUDA_INVALID_DEVICE;
}
API cuDeviceGetName(char *text, int size, int card)
{
    return !snprintf(text, size, "%s", visible_cards()[card].name().c_str());
}
API cuDeviceTotalMem_v2(size_t *bytes, int) { return *bytes = memory_size(), 0; }

API cuDeviceGetAttribute(int *value, int attribute, int ordinal)
{
    const Card &card = visible_cards()[ordinal];
    switch (attribute) {
    case 1: return *value = 1024, 0;      // threads in a block
    case 5: return *value = INT32_MAX, 0; // blocks along x
    case 16: return *value = card.multiprocessors(), 0;
    case 75: return *value = card.major, 0;
    case 76: return *value = card.minor, 0;
    }
    return CUDA_INVALID_VALUE;
}

// CNTK's locks go by the UUID, so two machines that run side by side must not share one.
API cuDeviceGetUuid_v2(char uuid[16], int card)
{
    memset(uuid, 0, 16);
    snprintf(uuid, 15, "%s", getenv("SOFTWARE_GPU_MACHINE"));
    return uuid[15] = visible_cards()[card].number, 0;
}

// Under MIG the cards are parts of one, and this older function names the whole.
API cuDeviceGetUuid(char uuid[16], int card)
{
    cuDeviceGetUuid_v2(uuid, card);
    const char *visible = getenv("CUDA_VISIBLE_DEVICES");
    return uuid[15] = visible && strstr(visible, "MIG-") ? 0 : uuid[15], 0;
}

struct PciInfo {
    char short_id[16];
    unsigned domain, bus, device, device_id, subsystem_id;
    char id[32];
};

API nvmlInit_v2() { return 0; }
API nvmlShutdown() { return 0; }
extern "C" const char *nvmlErrorString(int) { return "an error of the software GPU"; }
API nvmlSystemGetDriverVersion(char *text, unsigned size) { return !snprintf(text, size, "%s", DRIVER_VERSION); }
API nvmlDeviceGetCount_v2(unsigned *count) { return *count = all_cards().size(), 0; }
API nvmlDeviceGetHandleByIndex_v2(unsigned index, const Card **card)
{
    return index < all_cards().size() ? *card = &all_cards()[index], 0 : NVML_INVALID_ARGUMENT;
}
API nvmlDeviceGetPciInfo_v3(const Card *card, PciInfo *info) { return *info = {}, info->bus = card->number + 1, 0; }
API nvmlDeviceGetUUID(const Card *card, char *text, unsigned size)
{
    return !snprintf(text, size, "GPU-%d", card->number);
}
API nvmlDeviceGetUtilizationRates(const Card *, unsigned percent[2]) { return percent[0] = percent[1] = 0; }
API nvmlDeviceGetComputeRunningProcesses(const Card *, unsigned *count, void *) { return *count = 0; }

API nvmlDeviceGetMemoryInfo(const Card *, size_t bytes[3])
{
    bytes[0] = memory_size(), bytes[1] = memory_free(), bytes[2] = memory_size() - memory_free();
    return 0;
}
