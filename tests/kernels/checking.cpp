// Runs every test, and stops at the first fault.
#include "checking.h"
#include "kernels/instructions.h"
#include <cmath>
#include <cstdio>
#include <random>

namespace {

struct Entry {
    const char *name;
    void (*body)();
    int times;
};

std::vector<Entry> &entries()
{
    static std::vector<Entry> all;
    return all;
}

std::mt19937 chance;
const char *running = "";
int seed = 0;

} // namespace

Test::Test(const char *name, void (*body)(), int times)
{
    entries().push_back({name, body, times});
}

long integer(long low, long high) { return low + static_cast<long>(chance() % (high - low + 1)); }

long pick(std::initializer_list<long> choices)
{
    return choices.begin()[integer(0, static_cast<long>(choices.size()) - 1)];
}

long width_up_to(long most)
{
    while (true) {
        long width =
            pick({1, 2, 3, 4, 7, 8, 9, 15, 16, 17, 31, 32, 33, 65, 257, 1023, 1024, 1025, 2049});
        if (width <= most)
            return width;
    }
}

std::vector<double> numbers(long count)
{
    std::vector<double> drawn(count);
    for (double &number : drawn)
        number = static_cast<double>(integer(-65536, 65536)) / 32768;
    return drawn;
}

std::vector<double> few_values(long count)
{
    std::vector<double> drawn(count);
    for (double &number : drawn)
        number = static_cast<double>(integer(-2, 2));
    return drawn;
}

void require(const char *what, bool holds)
{
    if (holds)
        return;
    std::printf("%s, with seed %d: %s is wrong\n", running, seed, what);
    std::exit(1);
}

void require_close(const char *what, const std::vector<double> &found,
                   const std::vector<double> &right, double tolerance)
{
    require(what, found.size() == right.size());
    double largest = 1;
    for (double number : right)
        largest = std::max(largest, std::abs(number));
    for (size_t i = 0; i < right.size(); i++) {
        bool is_close = std::abs(found[i] - right[i]) <= tolerance * largest;
        if (!is_close)
            std::printf("%.9g for %.9g at %zu of %zu\n", found[i], right[i], i, right.size());
        require(what, is_close);
    }
}

int main()
{
    for (const Entry &entry : entries()) {
        running = entry.name;
        for (seed = 0; seed < entry.times; seed++) {
            chance.seed(seed);
            entry.body();
        }
    }
    const char *names[] = {"SSE4_2", "AVX2", "AVX512"};
    std::printf("%zu tests passed with %s\n", entries().size(),
                names[static_cast<int>(kernels::instructions())]);
}
