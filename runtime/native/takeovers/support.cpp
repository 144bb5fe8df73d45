#include "takeovers/support.h"
#include <cstdarg>
#include <cstdio>
#include <stdexcept>
#include <string>

void refuse(std::wstring_view node, const char *format, ...)
{
    char cause[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    std::string name(node.begin(), node.end()); // it is the node's uid, which is ASCII
    throw std::invalid_argument(name.empty() ? cause : name + ": " + cause);
}
