// An embedding and its gradient, against products with the columns written out.
#include "checking.h"
#include "kernels/embedding.h"

using namespace kernels;

namespace {

void embedding()
{
    long width = width_up_to(300);
    long words = pick({1, 7, 200});
    long columns = pick({1, 3, 90});
    std::vector<int> starts{static_cast<int>(pick({0, 5}))}; // as a slice of a matrix has them
    std::vector<int> rows;
    std::vector<float> values;
    std::vector<double> table = numbers(width * words);
    std::vector<double> dy = numbers(width * columns);
    bool adds = pick({0, 1}) == 1;
    std::vector<double> y(dy.size(), adds ? 1 : 0);
    std::vector<double> gradient(table.size());
    for (long column = 0; column < columns; column++) {
        for (double value : numbers(integer(0, 3))) {
            long word = integer(0, words - 1);
            rows.push_back(static_cast<int>(word));
            values.push_back(static_cast<float>(value));
            for (long i = 0; i < width; i++) {
                y[column * width + i] += value * table[word * width + i];
                gradient[word * width + i] += value * dy[column * width + i];
            }
        }
        starts.push_back(starts[0] + static_cast<int>(rows.size()));
    }

    SparseColumns x{columns, starts.data(), rows.data(), values.data()};
    std::vector<float> own_y(y.size(), 1);
    look_up(as<float>(table).data(), width, x, own_y.data(), adds);
    require_close("y", as<double>(own_y), y, 1e-6);

    Blocks blocks(x);
    std::vector<float> packed(blocks.words.size() * width, 1);
    blocks.set_gradient(as<float>(dy).data(), width, x, packed.data());
    std::vector<double> spread(table.size());
    for (size_t at = 0; at < packed.size(); at++)
        spread[blocks.words[at / width] * width + at % width] = packed[at];
    require_close("the gradient", spread, gradient, 1e-5);
}

const Test TESTS[] = {{"an embedding", embedding, 60}};

} // namespace
