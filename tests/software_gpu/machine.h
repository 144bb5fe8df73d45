// The simulated machine, which every library here shares: its cards, its memory and its faults.
// scripts/on-software-gpu describes it in environment variables.
#pragma once
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#define API extern "C" int

#ifdef CURRENT
constexpr bool IS_CURRENT = true;
#else
constexpr bool IS_CURRENT = false;
#endif

struct Card {
    int number, major, minor; // the number counts hidden cards too
    std::string name() const;
    int multiprocessors() const;
};
const std::vector<Card> &all_cards();
const std::vector<Card> &visible_cards();

size_t memory_size();
size_t memory_free();
void *allocate(size_t bytes, bool is_pinned = false); // null when the memory has run out
bool release(void *block);
extern char *const memory_start, *const memory_end;
inline bool on_device(const void *pointer) { return pointer >= memory_start && pointer < memory_end; }

// Tells whether that fault is planted for the kernel or function of that name.
bool has_fault(const char *kind, const std::string &name);
void hang_if_planted(const std::string &name);
extern thread_local bool writes_nan, has_written; // of the present call
constexpr int POISON = 0xff; // for bytes that a card leaves undefined; it is NaN in every type

// What a library throws to return a status. The reason goes to stderr.
struct Refusal {
    int status;
    std::string reason;
};
#define REQUIRE(condition, status) ((condition) ? void() : throw Refusal{status, #condition})

// Runs the body of a library function that computes, with the faults that are planted for it.
int run_call(const char *name, int execution_failed, const std::function<void()> &body);
