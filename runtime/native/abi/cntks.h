// The way from a function that we have taken over to CNTK's own.
#pragma once
#include "original.h"
#include <type_traits>
#include <utility>

// Calls CNTK's own version of a function that we have taken over. A method takes its object first.
template <auto ours, class... Arguments> decltype(auto) cntks(Arguments &&...arguments)
{
    static const auto original = next_definition(ours);
    if constexpr (std::is_member_function_pointer_v<decltype(ours)>) {
        auto call = [](auto *object, auto &&...rest) -> decltype(auto) {
            return (object->*original)(std::forward<decltype(rest)>(rest)...);
        };
        return call(std::forward<Arguments>(arguments)...);
    } else {
        return original(std::forward<Arguments>(arguments)...);
    }
}
