#include "machine.h"
#include <bit>
#include <cstring>
#include <map>
#include <mutex>
#include <set>
#include <sstream>
#include <sys/mman.h>
#include <unistd.h>
#include <utility>

static std::string setting(const char *name) { return getenv(name) ? getenv(name) : ""; }

std::string Card::name() const { return "Software GPU " + std::to_string(major) + "." + std::to_string(minor); }

// Those of the K520, K40, M40, P100, GTX 1080 Ti, V100, T4, A100, RTX 3090, RTX 4090, H100, B200 and RTX 5090.
int Card::multiprocessors() const
{
    static const std::map<int, int> counts = {{0, 8},    {35, 15}, {50, 24},  {60, 56},  {61, 28},   {70, 80},  {75, 40},
                                              {80, 108}, {86, 82}, {89, 128}, {90, 132}, {100, 148}, {120, 170}};
    return std::prev(counts.upper_bound(10 * major + minor))->second;
}

const std::vector<Card> &all_cards()
{
    static const auto cards = [] {
        std::vector<Card> found;
        std::istringstream words(setting("SOFTWARE_GPU_CARDS"));
        char dot;
        for (int major, minor; words >> major >> dot >> minor;)
            found.push_back({int(found.size()), major, minor});
        return found;
    }();
    return cards;
}

// CUDA takes the entries up to the first that is not a card's. A UUID here ends in the card's number.
const std::vector<Card> &visible_cards()
{
    static const auto cards = [] {
        if (!getenv("CUDA_VISIBLE_DEVICES")) return all_cards();
        std::vector<Card> found;
        std::istringstream list(setting("CUDA_VISIBLE_DEVICES"));
        for (std::string entry; getline(list, entry, ',');) {
            bool is_uuid = entry.starts_with("GPU-") || entry.starts_with("MIG-");
            if ((entry.size() != 1 && !is_uuid) || size_t(entry.back() - '0') >= all_cards().size())
                break;
            found.push_back(all_cards()[entry.back() - '0']);
        }
        return found;
    }();
    return cards;
}

// All cards share one range of addresses, which only costs memory where it is used.
static const size_t RANGE = size_t(64) << 30;
char *const memory_start =
    (char *)mmap(0, RANGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
char *const memory_end = memory_start + RANGE;

// CNTK frees memory while the process ends, so this is never destroyed.
static struct Heap {
    std::mutex lock;
    char *next = memory_start + 4096;
    size_t used = 0;
    std::map<size_t, std::vector<void *>> spare;       // by size
    std::map<void *, std::pair<size_t, size_t>> given; // the size, and how much of it counts
} &heap = *new Heap;

static std::string &fault = *new std::string(setting("SOFTWARE_GPU_FAULT"));

size_t memory_size() { return size_t(4) << 30; }
size_t memory_free() { return memory_size() - heap.used; }

void *allocate(size_t bytes, bool is_pinned)
{
    static const size_t limit = fault.starts_with("memory:") ? stoul(fault.substr(7)) << 10 : memory_size();
    std::lock_guard guard(heap.lock);
    size_t size = std::bit_ceil(std::max<size_t>(bytes, 256)), counted = is_pinned ? 0 : bytes;
    if (bytes > memory_size() || heap.used + counted > limit || heap.next + size > memory_end) return nullptr;
    void *block = heap.next;
    if (auto &spare = heap.spare[size]; !spare.empty())
        block = spare.back(), spare.pop_back();
    else
        heap.next += size;
    heap.used += counted;
    heap.given[block] = {size, counted};
    return memset(block, POISON, bytes);
}

bool release(void *block)
{
    std::lock_guard guard(heap.lock);
    auto entry = heap.given.extract(block);
    if (entry) {
        heap.spare[entry.mapped().first].push_back(block);
        heap.used -= entry.mapped().second;
    }
    return bool(entry);
}

bool has_fault(const char *kind, const std::string &name)
{
    return fault.starts_with(kind) && name.find(fault.substr(fault.find(':') + 1)) != name.npos;
}

void hang_if_planted(const std::string &name)
{
    while (has_fault("hang:", name))
        pause();
}

thread_local bool writes_nan, has_written;

// For tests that try many faults in one process.
static thread_local auto &possible_faults = *new std::set<std::string>;
API software_gpu_plant(const char *text) { return fault = text, 0; }

// Lists the faults that would have touched this thread's calls of the libraries, since it last asked.
extern "C" const char *software_gpu_calls()
{
    static std::string text;
    text.clear();
    for (const std::string &each : std::exchange(possible_faults, {}))
        text += each + " ";
    return text.c_str();
}

int run_call(const char *name, int execution_failed, const std::function<void()> &body)
{
    try {
        hang_if_planted(name);
        REQUIRE(!has_fault("no-image:", name), execution_failed);
        writes_nan = has_fault("nan:", name);
        has_written = false;
        body();
        if (name[0] == 'c') { // a kernel's name starts with _Z
            possible_faults.insert(std::string("no-image:") + name);
            if (has_written) possible_faults.insert(std::string("nan:") + name);
        }
        return 0;
    }
    catch (const Refusal &refusal) {
        if (!refusal.reason.empty()) fprintf(stderr, "software GPU: %s requires %s\n", name, refusal.reason.c_str());
        return refusal.status;
    }
}
