/* What the bridge's libraries share. Each stands for one library of CUDA 10, and reaches the current
 * one on its first call. Before it includes this, a file defines STATUS, the type that its functions
 * return, and FAILED, the status for a function that cannot be reached. */
#pragma once
#include <stdbool.h>
#include <stddef.h>

/* Returns that function of the current library. Otherwise it says why not, and returns NULL. */
void *find_current(const char *name);
/* TF32 rounds the factors of a float32 product to 10 bits, so it is only for those who ask. */
bool wants_tf32(void);

/* The section lists every name, so that cntk_bridge_count_missing() can try them all. */
#define CURRENT(name) ({                                                                    \
    static const char *const listed __attribute__((section("looked_up"), used)) = #name;    \
    static __typeof__(name) *found;                                                         \
    found ? found : (found = find_current(listed));                                         \
})
#define CALL(name, ...) ({                                                                  \
    __typeof__(name) *function = CURRENT(name);                                             \
    function ? function(__VA_ARGS__) : FAILED;                                              \
})
#define TRY(call) do { STATUS status = (call); if (status) return status; } while (0)

/* Defines a function that has not changed since CUDA 10. The compiler holds the types of its
 * parameters to those in NVIDIA's current header. */
#define UNCHANGED(name, ...) \
    STATUS name(EACH(PARAMETER, __VA_ARGS__)) { return CALL(name, EACH(ARGUMENT, __VA_ARGS__)); }
#define PARAMETER(type, number) __typeof__(type) parameter##number
#define ARGUMENT(type, number) parameter##number

/* Applies a macro to each item of a list, and to that item's number. */
#define EACH(apply, ...)                                                                            \
    TWENTIETH(__VA_ARGS__, EACH19, EACH18, EACH17, EACH16, EACH15, EACH14, EACH13, EACH12, EACH11,  \
              EACH10, EACH9, EACH8, EACH7, EACH6, EACH5, EACH4, EACH3, EACH2, EACH1)(apply, __VA_ARGS__)
#define TWENTIETH(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, chosen, ...) chosen
#define EACH1(apply, item) apply(item, 1)
#define EACH2(apply, item, ...) apply(item, 2), EACH1(apply, __VA_ARGS__)
#define EACH3(apply, item, ...) apply(item, 3), EACH2(apply, __VA_ARGS__)
#define EACH4(apply, item, ...) apply(item, 4), EACH3(apply, __VA_ARGS__)
#define EACH5(apply, item, ...) apply(item, 5), EACH4(apply, __VA_ARGS__)
#define EACH6(apply, item, ...) apply(item, 6), EACH5(apply, __VA_ARGS__)
#define EACH7(apply, item, ...) apply(item, 7), EACH6(apply, __VA_ARGS__)
#define EACH8(apply, item, ...) apply(item, 8), EACH7(apply, __VA_ARGS__)
#define EACH9(apply, item, ...) apply(item, 9), EACH8(apply, __VA_ARGS__)
#define EACH10(apply, item, ...) apply(item, 10), EACH9(apply, __VA_ARGS__)
#define EACH11(apply, item, ...) apply(item, 11), EACH10(apply, __VA_ARGS__)
#define EACH12(apply, item, ...) apply(item, 12), EACH11(apply, __VA_ARGS__)
#define EACH13(apply, item, ...) apply(item, 13), EACH12(apply, __VA_ARGS__)
#define EACH14(apply, item, ...) apply(item, 14), EACH13(apply, __VA_ARGS__)
#define EACH15(apply, item, ...) apply(item, 15), EACH14(apply, __VA_ARGS__)
#define EACH16(apply, item, ...) apply(item, 16), EACH15(apply, __VA_ARGS__)
#define EACH17(apply, item, ...) apply(item, 17), EACH16(apply, __VA_ARGS__)
#define EACH18(apply, item, ...) apply(item, 18), EACH17(apply, __VA_ARGS__)
#define EACH19(apply, item, ...) apply(item, 19), EACH18(apply, __VA_ARGS__)
