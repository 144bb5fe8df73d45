// The CUDA 10.0 runtime. All work is done before its call returns, so streams and events are empty.
#include "ptx.h"
#include <cstring>
#include <mutex>
#include <optional>
#include <utility>

enum { OUT_OF_MEMORY = 2, INVALID_DEVICE = 10, INVALID_VALUE = 11, INVALID_POINTER = 17, NO_DEVICE = 38 };
API cuDeviceGetAttribute(int *value, int attribute, int ordinal);

static thread_local int device, last_error;
static int lasting_error; // an illegal address spoils the whole context
static int note(int status) { return status ? last_error = status : lasting_error; }
static int capability() { return 10 * visible_cards()[device].major + visible_cards()[device].minor; }

API cudaGetLastError() { return lasting_error ? lasting_error : std::exchange(last_error, 0); }
API cudaPeekAtLastError() { return lasting_error ? lasting_error : last_error; }

extern "C" const char *cudaGetErrorString(int status)
{
    static const std::map<int, const char *> texts = {
        {0, "no error"},
        {OUT_OF_MEMORY, "out of memory"},
        {OUT_OF_RESOURCES, "too many resources requested for launch"},
        {INVALID_CONFIGURATION, "invalid configuration argument"},
        {INVALID_DEVICE, "invalid device ordinal"},
        {INVALID_VALUE, "invalid argument"},
        {INVALID_POINTER, "invalid device pointer"},
        {NO_DEVICE, "no CUDA-capable device is detected"},
        {NO_KERNEL_IMAGE, "no kernel image is available for execution on the device"},
        {ILLEGAL_ADDRESS, "an illegal memory access was encountered"},
        {INVALID_PTX, "a PTX JIT compilation failed"}};
    return texts.count(status) ? texts.at(status) : "unrecognized error code";
}

// Cards.

API cudaRuntimeGetVersion(int *version) { return *version = 10000, 0; }
API cudaGetDeviceCount(int *count) { return (*count = visible_cards().size()) ? 0 : note(NO_DEVICE); }
API cudaGetDevice(int *ordinal) { return *ordinal = device, note(visible_cards().empty() ? NO_DEVICE : 0); }
API cudaSetDevice(unsigned ordinal)
{
    return ordinal < visible_cards().size() ? device = ordinal, 0 : note(INVALID_DEVICE);
}
API cudaDeviceGetAttribute(int *value, int attribute, int ordinal)
{
    return note(cuDeviceGetAttribute(value, attribute, ordinal) ? INVALID_VALUE : 0);
}

struct Properties {
    char name[256], identifiers[32];
    size_t memory, shared_memory;
    int registers, warp_size;
    size_t pitch;
    int threads, block[3], grid[3], clock;
    size_t constant_memory;
    int major, minor;
    size_t texture_alignments[2];
    int overlap, multiprocessors, unused[48], bus, rest[31];
};
static_assert(offsetof(Properties, multiprocessors) == 388 && offsetof(Properties, bus) == 584 &&
              sizeof(Properties) == 712);

API cudaGetDeviceProperties(Properties *out, unsigned ordinal)
{
    if (ordinal >= visible_cards().size()) return note(INVALID_DEVICE);
    const Card &card = visible_cards()[ordinal];
    *out = {"",
            "",
            memory_size(),
            STATIC_SHARED,
            65536,
            LANES,
            INT32_MAX,
            1024,
            {1024, 1024, 64},
            {INT32_MAX, 65535, 65535},
            1000000,
            65536,
            card.major,
            card.minor,
            {512, 32},
            1,
            card.multiprocessors(),
            {},
            card.number + 1,
            {}};
    return strcpy(out->name, card.name().c_str()), 0;
}

// Memory.

API cudaMemGetInfo(size_t *free, size_t *total) { return *free = memory_free(), *total = memory_size(), 0; }
API cudaMalloc(void **block, size_t bytes)
{
    return *block = bytes ? allocate(bytes) : nullptr, note(bytes && !*block ? OUT_OF_MEMORY : 0);
}
API cudaMallocHost(void **block, size_t bytes) { return note((*block = allocate(bytes, true)) ? 0 : OUT_OF_MEMORY); }
API cudaHostAlloc(void **block, size_t bytes, unsigned) { return cudaMallocHost(block, bytes); }
API cudaFree(void *block) { return note(!block || release(block) ? 0 : INVALID_POINTER); }
API cudaFreeHost(void *block) { return cudaFree(block); }
API cudaMemset(void *start, int byte, size_t count)
{
    return note(!count || on_device(start) ? memset(start, byte, count), 0 : INVALID_VALUE);
}

API cudaMemcpy(void *to, const void *from, size_t count, int kind)
{
    bool to_device = kind == 1 || kind == 3, from_device = kind == 2 || kind == 3;
    if (count && ((to_device && !on_device(to)) || (from_device && !on_device(from)))) return note(INVALID_VALUE);
    return memmove(to, from, count), note(0);
}
API cudaMemcpyAsync(void *to, const void *from, size_t count, int kind, void *)
{
    return cudaMemcpy(to, from, count, kind);
}

// Streams and events.

#define NOTHING_TO_WAIT_FOR(name) \
    API name() { return note(0); }
NOTHING_TO_WAIT_FOR(cudaDeviceSynchronize)
NOTHING_TO_WAIT_FOR(cudaStreamSynchronize)
NOTHING_TO_WAIT_FOR(cudaStreamWaitEvent)
NOTHING_TO_WAIT_FOR(cudaEventRecord)
NOTHING_TO_WAIT_FOR(cudaEventQuery)
NOTHING_TO_WAIT_FOR(cudaEventSynchronize)
API cudaStreamCreateWithFlags(char **stream, unsigned) { return *stream = new char, 0; }
API cudaStreamDestroy(char *stream) { return delete stream, 0; }
API cudaEventCreate(char **event) { return *event = new char, 0; }
API cudaEventCreateWithFlags(char **event, unsigned) { return cudaEventCreate(event); }
API cudaEventDestroy(char *event) { return delete event, 0; }
API cudaEventElapsedTime(float *milliseconds, void *, void *) { return *milliseconds = 0, 0; }

// Kernels. nvcc's code registers each one when its library is loaded; it is decoded when first used.

struct FatBinary {
    const char *data;
    std::map<int, Module> modules; // by capability
};
struct Function {
    FatBinary *binary;
    std::string name;
    std::map<int, Kernel> kernels; // by capability
};
static auto &functions = *new std::map<const void *, Function>;
static std::mutex decoding;

static Module &module_of(const Function &function)
{
    auto &modules = function.binary->modules;
    if (!modules.count(capability())) modules[capability()] = load_module(function.binary->data, capability());
    return modules[capability()];
}

static const Kernel &kernel_of(Function &function)
{
    std::lock_guard guard(decoding);
    if (!function.kernels.count(capability())) {
        // As with NVIDIA's driver, this variable makes an error of what it would have had to compile.
        bool may_compile = !getenv("CUDA_DISABLE_PTX_JIT");
        auto needs = compiled_needs(function.binary->data, capability(), function.name);
        REQUIRE(may_compile || needs, NO_KERNEL_IMAGE);
        function.kernels[capability()] = decode(module_of(function), function.name);
        function.kernels[capability()].needs = needs.value_or(Needs());
    }
    return function.kernels[capability()];
}

extern "C" FatBinary *__cudaRegisterFatBinary(const char **wrapper) { return new FatBinary{wrapper[1], {}}; }
extern "C" void __cudaUnregisterFatBinary(FatBinary *) {}
extern "C" void __cudaRegisterVar() {} // only kernels use CNTK's variables
extern "C" void __cudaRegisterFunction(FatBinary *binary, const void *stub, const char *name)
{
    functions[stub] = {binary, name, {}};
}

static thread_local struct {
    Dim3 grid, block;
    size_t shared;
    void *stream;
} configuration;
API __cudaPushCallConfiguration(Dim3 grid, Dim3 block, size_t shared, void *stream)
{
    return configuration = {grid, block, shared, stream}, 0;
}
API __cudaPopCallConfiguration(Dim3 *grid, Dim3 *block, size_t *shared, void **stream)
{
    return *grid = configuration.grid, *block = configuration.block, *shared = configuration.shared,
           *stream = configuration.stream, 0;
}

API cudaLaunchKernel(const void *stub, Dim3 grid, Dim3 block, void **arguments, size_t shared, void *)
{
    Function &function = functions.at(stub);
    int status = run_call(function.name.c_str(), NO_KERNEL_IMAGE,
                          [&] { launch(kernel_of(function), grid, block, shared, arguments); });
    if (status == ILLEGAL_ADDRESS) lasting_error = status;
    return note(status);
}

struct Attributes {
    size_t shared, constant, local;
    int threads, registers, ptx_version, binary_version;
};

API cudaFuncGetAttributes(Attributes *out, const void *stub)
{
    std::lock_guard guard(decoding);
    const Function &function = functions.at(stub);
    Needs needs = compiled_needs(function.binary->data, capability(), function.name).value_or(Needs());
    return *out = {needs.shared, 0, 0, needs.most_threads(), needs.registers, module_of(function).architecture, capability()}, 0;
}
API cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *blocks) { return *blocks = 1, 0; }

// For the simulator's own test. Returns how many kernels there are, or -1 if one cannot be decoded.
API software_gpu_decode_every_kernel()
{
    for (auto &[stub, function] : functions)
        if (run_call(function.name.c_str(), 1, [&] { decode(module_of(function), function.name); })) return -1;
    return functions.size();
}
