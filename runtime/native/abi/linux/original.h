// On Linux, our library comes before CNTK's in the dynamic linker's order. So a function that we
// define takes the place of CNTK's, which is the next one of that name.
#pragma once
#include "layout.h"
#include <cstring>
#include <dlfcn.h>

// Gives a function of a library that lies beside ours, or null if that does not load.
inline void *optional_function(const char *library, const char *name)
{
    void *loaded = dlopen(library, RTLD_NOW);
    return loaded ? dlsym(loaded, name) : nullptr;
}

template <class Function> Function next_definition(Function ours)
{
    void *address = nullptr; // a pointer to a method that is not virtual starts with this too
    std::memcpy(static_cast<void *>(&address), static_cast<void *>(&ours), sizeof address);
    Dl_info symbol;
    dladdr(address, &symbol);
    address = dlsym(RTLD_NEXT, symbol.dli_sname);
    if (!address) // CNTK loads this one later, and so it is not in that order
        address = optional_function(layout::IMAGE_READER, symbol.dli_sname);
    std::memcpy(static_cast<void *>(&ours), static_cast<void *>(&address), sizeof address);
    return ours;
}
