// On Windows, CNTK's DLLs stay as they are on the disk. Once one is loaded, install.cpp changes the
// places in it that lead to a function which we define: slots of its imports and of its tables of
// methods, and calls. The function itself is left whole. link.py finds the places.
#pragma once
#include "layout.h"
#include "system.h"
#include <cstring>

// Gives a function of a library on the PATH, or null if that does not load.
inline void *optional_function(const char *library, const char *name)
{
    void *loaded = library ? LoadLibraryA(library) : nullptr;
    return loaded ? GetProcAddress(loaded, name) : nullptr;
}

void *original_of(const void *ours);

template <class Function> Function next_definition(Function ours)
{
    void *address = nullptr; // a pointer to a method that is not virtual starts with this too
    std::memcpy(static_cast<void *>(&address), static_cast<void *>(&ours), sizeof address);
    address = original_of(address);
    std::memcpy(static_cast<void *>(&ours), static_cast<void *>(&address), sizeof address);
    return ours;
}
