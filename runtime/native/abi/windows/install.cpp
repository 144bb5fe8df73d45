// Makes the changes that link.py has listed, in each of CNTK's DLLs as soon as it is loaded.
#include "original.h"
#include <cstdlib>
#include <mutex>

namespace {

// link.py writes these tables. An entry with a null at its start ends each.

// It gives bytes that are to stand at a place, or the address that is to.
struct Change {
    const void *content;
    size_t size; // 0 for an address
    size_t place;
};

// It ties a function of CNTK's to one that we define, or to the slot through which we call it.
struct Tie {
    void *ours;
    size_t place;
};

struct Library {
    const char *name;
    const Change *changes;
    const Tie *taken_over;
    const Tie *called;
    size_t stamp; // the time of its linking
    char *start;  // null until it has been changed
};

std::mutex lock;

size_t stamp_of(const char *start)
{
    constexpr size_t PLACE_OF_HEADER = 60;
    constexpr size_t STAMP_IN_HEADER = 8;
    const char *header = start + layout::field_of<uint32_t>(start, PLACE_OF_HEADER);
    return layout::field_of<uint32_t>(header, STAMP_IN_HEADER);
}

bool write(char *place, const void *bytes, size_t size)
{
    constexpr unsigned long ALL_RIGHTS = 0x40;
    unsigned long earlier = 0;
    if (!VirtualProtect(place, size, ALL_RIGHTS, &earlier))
        return false;
    std::memcpy(place, bytes, size);
    VirtualProtect(place, size, earlier, &earlier);
    return FlushInstructionCache(GetCurrentProcess(), place, size) != 0;
}

// One that is not loaded is left for later. One that is changed is pinned, so that it stays.
bool change_if_loaded(Library &library)
{
    constexpr unsigned long PIN = 1;
    char *start = nullptr;
    if (library.start || !GetModuleHandleExA(PIN, library.name, &start))
        return true;
    if (stamp_of(start) != library.stamp)
        return false;
    library.start = start;
    for (const Tie *tie = library.called; tie->ours; tie++)
        *static_cast<char **>(tie->ours) = start + tie->place;
    bool is_whole = true;
    for (const Change *change = library.changes; change->content; change++) {
        const void *address = static_cast<const void *>(&change->content);
        char *place = start + change->place;
        is_whole &= change->size == 0 ? write(place, address, sizeof(void *))
                                      : write(place, change->content, change->size);
    }
    return is_whole;
}

} // namespace

extern "C" {

extern Library libraries_of_cntk[];

// Python calls it once it has loaded CNTK's core. It gives the name of a DLL that is not the one
// which this library was linked for, or that Windows does not let us change; or else null.
const char *cntk_env_install()
{
    std::lock_guard<std::mutex> held(lock);
    for (Library *library = libraries_of_cntk; library->name; library++) {
        if (!change_if_loaded(*library))
            return library->name;
    }
    return nullptr;
}

// CNTK loads its readers by this, and raises an error if it gets null.
void *instead_of_LoadLibraryW(const wchar_t *name)
{
    void *loaded = LoadLibraryW(name);
    return loaded && !cntk_env_install() ? loaded : nullptr;
}

} // extern "C"

void *original_of(const void *ours)
{
    for (const Library *library = libraries_of_cntk; library->name; library++) {
        for (const Tie *tie = library->taken_over; tie->ours; tie++) {
            if (tie->ours == ours)
                return library->start + tie->place;
        }
    }
    std::abort(); // link.py has listed all that we define
}
