// The little that we use of LLVM's standard library and that is not in its headers. Its exceptions
// have the names of Microsoft's, and `what` in the same place, so each side catches the other's.
// NOLINTBEGIN(bugprone-suspicious-include)
#include "system.h"
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <mutex>
#include <stdexcept>
#include <string>

#include <src/algorithm.cpp>
#include <src/new_helpers.cpp>
#include <src/stdexcept.cpp>
// NOLINTEND(bugprone-suspicious-include)

template class std::basic_string<char>;
template class std::basic_string<wchar_t>;
template std::string std::operator+(const char *, const std::string &);

std::exception::~exception() noexcept = default;
const char *std::exception::what() const noexcept { return "a failure in cntk-env's runtime"; }
std::bad_alloc::bad_alloc() noexcept = default;
std::bad_alloc::~bad_alloc() noexcept = default;
const char *std::bad_alloc::what() const noexcept { return "bad allocation"; }
std::bad_array_new_length::bad_array_new_length() noexcept = default;
std::bad_array_new_length::~bad_array_new_length() noexcept = default;
const char *std::bad_array_new_length::what() const noexcept { return "bad array new length"; }
std::bad_function_call::~bad_function_call() noexcept = default;
const char *std::bad_function_call::what() const noexcept { return "bad function call"; }

int vsnprintf(char *out, size_t room, const char *format, va_list values)
{
    return __stdio_common_vsprintf(_CRT_INTERNAL_PRINTF_STANDARD_SNPRINTF_BEHAVIOR, out, room,
                                   format, nullptr, values);
}

int snprintf(char *out, size_t room, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    int size = vsnprintf(out, room, format, values);
    va_end(values);
    return size;
}

void std::mutex::lock() { AcquireSRWLockExclusive(native_handle()); }
void std::mutex::unlock() noexcept { ReleaseSRWLockExclusive(native_handle()); }
