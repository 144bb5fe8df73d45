// What Visual C++ would link into every DLL, and has in no DLL of its own. The compiler calls
// these. NOLINTBEGIN(bugprone-reserved-identifier)
#include "system.h"
#include <climits>
#include <cstdint>
#include <cstdlib>
#include <new>

// As CNTK's own, these are the C library's, so that either side can free the other's memory.
void *operator new(size_t size)
{
    if (void *memory = std::malloc(size > 0 ? size : 1))
        return memory;
    throw std::bad_alloc();
}

void *operator new(size_t size, const std::nothrow_t &) noexcept { return std::malloc(size); }
void *operator new[](size_t size) { return operator new(size); }
void operator delete(void *memory) noexcept { std::free(memory); }
void operator delete[](void *memory) noexcept { std::free(memory); }
void operator delete(void *memory, size_t) noexcept { std::free(memory); }
void operator delete[](void *memory, size_t) noexcept { std::free(memory); }

namespace {

enum GuardState { UNTOUCHED = 0, BEING_MADE = -1 }; // otherwise, the epoch in which it was made

void *lock = nullptr;
void *is_settled = nullptr;
int last_epoch = INT_MIN;

void settle(int *guard, bool is_made);

// The linker puts the threads' own variables between these two.
[[gnu::section(".tls")]] char first_of_a_threads;
[[gnu::section(".tls$ZZZ")]] char last_of_a_threads;

} // namespace

extern "C" {

int _fltused = 1;
const void *methods_of_types __asm__("??_7type_info@@6B@") = nullptr; // none is ever called

uint32_t _tls_index;
extern const void *const _tls_used[5] = {&first_of_a_threads, &last_of_a_threads, &_tls_index};

// These let one thread make a function's static variable, while the others wait.
thread_local int _Init_thread_epoch = INT_MIN;

void _Init_thread_header(int *guard)
{
    AcquireSRWLockExclusive(&lock);
    while (*guard == BEING_MADE)
        SleepConditionVariableSRW(&is_settled, &lock, ULONG_MAX, 0);
    if (*guard == UNTOUCHED)
        *guard = BEING_MADE;
    else
        _Init_thread_epoch = last_epoch;
    ReleaseSRWLockExclusive(&lock);
}

void _Init_thread_footer(int *guard) { settle(guard, true); }
void _Init_thread_abort(int *guard) { settle(guard, false); }

} // extern "C"

namespace {

void settle(int *guard, bool is_made)
{
    AcquireSRWLockExclusive(&lock);
    *guard = is_made ? ++last_epoch : UNTOUCHED;
    _Init_thread_epoch = last_epoch;
    ReleaseSRWLockExclusive(&lock);
    WakeAllConditionVariable(&is_settled);
}

} // namespace
// NOLINTEND(bugprone-reserved-identifier)
