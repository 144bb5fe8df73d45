#include "kernels/embedding.h"
#include "kernels/instructions.h"
#include "kernels/threads.h"

namespace kernels {

// Calls work with each of those columns, and each of its entries.
template <class Work>
static void each_entry(const SparseColumns &x, ptrdiff_t first, ptrdiff_t count, Work work)
{
    vectorised([=] {
        for (ptrdiff_t column = first; column < first + count; column++) {
            for (int entry = x.starts[column]; entry < x.starts[column + 1]; entry++)
                work(column, entry - x.starts[0]);
        }
    });
}

static void add_multiple(const float *from, float factor, float *to, ptrdiff_t count)
{
    each(count, [=](ptrdiff_t i) { to[i] += from[i] * factor; });
}

void look_up(const float *table, ptrdiff_t width, const SparseColumns &x, float *y, bool adds)
{
    in_groups(x.count, width, [&](ptrdiff_t first, ptrdiff_t count) {
        if (!adds)
            std::fill_n(y + first * width, count * width, 0.F);
        each_entry(x, first, count, [=](ptrdiff_t column, int entry) {
            add_multiple(table + x.words[entry] * width, x.values[entry], y + column * width,
                         width);
        });
    });
}

// A hash table with open addressing finds the words that have come before. The standard one would
// take longer to get its memory than all the rest takes.
Blocks::Blocks(const SparseColumns &x) : of_entry(x.starts[x.count] - x.starts[0])
{
    constexpr int EMPTY = -1;
    std::vector<int> slots(2 * of_entry.size() + 1, EMPTY);
    for (size_t entry = 0; entry < of_entry.size(); entry++) {
        auto word = static_cast<size_t>(x.words[entry]);
        size_t slot = word * 2654435761U % slots.size();
        while (slots[slot] != EMPTY && words[slots[slot]] != word)
            slot = (slot + 1) % slots.size();
        if (slots[slot] == EMPTY) {
            slots[slot] = static_cast<int>(words.size());
            words.push_back(word);
        }
        of_entry[entry] = slots[slot];
    }
}

void Blocks::set_gradient(const float *dy, ptrdiff_t width, const SparseColumns &x,
                          float *blocks) const
{
    std::fill_n(blocks, words.size() * width, 0.F);
    each_entry(x, 0, x.count, [=, places = of_entry.data()](ptrdiff_t column, int entry) {
        add_multiple(dy + column * width, x.values[entry], blocks + places[entry] * width, width);
    });
}

} // namespace kernels
