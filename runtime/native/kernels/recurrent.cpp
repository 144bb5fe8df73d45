#include "kernels/recurrent.h"
#include "kernels/cells.h"
#include "kernels/products.h"
#include "kernels/threads.h"

namespace kernels {
namespace {

ptrdiff_t y_width_of(const Stack &stack) { return stack.ways * stack.hidden; }

// The rows of all the gates together.
ptrdiff_t rows_of(const Stack &stack)
{
    if (stack.cell == Cell::LSTM)
        return 4 * stack.hidden;
    return stack.cell == Cell::GRU ? 3 * stack.hidden : stack.hidden;
}

ptrdiff_t width_of(const Stack &stack, ptrdiff_t layer)
{
    return layer ? y_width_of(stack) : stack.x_width;
}

// A run is one direction of one layer. They are numbered in the order of the weights.
ptrdiff_t matrices_before(const Stack &stack, ptrdiff_t run)
{
    ptrdiff_t count = 0;
    for (ptrdiff_t earlier = 0; earlier < run; earlier++)
        count += rows_of(stack) * (width_of(stack, earlier / stack.ways) + stack.hidden);
    return count;
}

// Each run keeps its gates and its memory. After those come the outputs of all layers but the last.
ptrdiff_t kept_before(const Stack &stack, ptrdiff_t run)
{
    return run * (rows_of(stack) + stack.hidden) * stack.columns();
}

template <class T> T *output_of(const StackRunner<T> &runner, ptrdiff_t layer)
{
    const Stack &stack = runner.stack;
    if (layer == stack.layers - 1)
        return runner.y;
    T *outputs = runner.kept + kept_before(stack, stack.layers * stack.ways);
    return outputs + layer * y_width_of(stack) * stack.columns();
}

// One step, as a run meets it.
struct Turn {
    ptrdiff_t start; // its first column
    ptrdiff_t count;
    ptrdiff_t last_start; // of the turn before
    ptrdiff_t continuing; // the sequences that have both
};

std::vector<Turn> turns_of(const Stack &stack, bool goes_backwards)
{
    std::vector<Turn> turns;
    ptrdiff_t start = 0;
    for (size_t count : stack.counts) {
        turns.push_back({start, static_cast<ptrdiff_t>(count), 0, 0});
        start += turns.back().count;
    }
    if (goes_backwards)
        std::reverse(turns.begin(), turns.end());
    for (size_t i = 1; i < turns.size(); i++) {
        turns[i].last_start = turns[i - 1].start;
        turns[i].continuing = std::min(turns[i].count, turns[i - 1].count);
    }
    return turns;
}

template <class T> class Run {
    const Stack &stack;
    const ptrdiff_t number;
    const ptrdiff_t way = number % stack.ways;
    const ptrdiff_t hidden = stack.hidden;
    const ptrdiff_t rows = rows_of(stack);
    const ptrdiff_t columns = stack.columns();
    const ptrdiff_t width = width_of(stack, number / stack.ways);
    const ptrdiff_t y_width = y_width_of(stack);
    const ptrdiff_t sequences = static_cast<ptrdiff_t>(stack.counts[0]);
    const std::vector<Turn> turns = turns_of(stack, way == 1);
    const std::vector<T> zeros = std::vector<T>(hidden);

    // These are offsets into the weights, or into their gradient.
    const ptrdiff_t input_weights = matrices_before(stack, number);
    const ptrdiff_t state_weights = input_weights + rows * width;
    const ptrdiff_t bias = matrices_before(stack, stack.layers *stack.ways) + number * 2 * rows;
    const ptrdiff_t state_bias = bias + rows;

    T *const gates;
    T *const memory = gates + rows * columns;
    T *const output;

    Unit<T> unit_of(const Turn &turn, ptrdiff_t sequence) const
    {
        ptrdiff_t at = turn.start + sequence;
        ptrdiff_t last = turn.last_start + sequence;
        bool continues = sequence < turn.continuing;
        return {hidden,
                gates + at * rows,
                memory + at * hidden,
                output + at * y_width,
                continues ? memory + last * hidden : zeros.data(),
                continues ? output + last * y_width : zeros.data()};
    }

    // Calls use with the gradients of the state's shares, from that column on. It gets a first row,
    // a count of rows, and those rows. A GRU has its third gate's apart.
    template <class Use> void with_state_gradients(ptrdiff_t column, Use use) const
    {
        bool is_gru = stack.cell == Cell::GRU;
        use(0, is_gru ? 2 * hidden : rows, Factor<T>{gates + column * rows, rows});
        if (is_gru)
            use(2 * hidden, hidden, Factor<T>{memory + column * hidden, hidden});
    }

public:
    Run(const StackRunner<T> &runner, ptrdiff_t layer, ptrdiff_t direction)
        : stack(runner.stack), number(layer * stack.ways + direction),
          gates(runner.kept + kept_before(stack, number)),
          output(output_of(runner, layer) + way * hidden)
    {
    }

    void forward(const T *x, const T *w) const
    {
        Factor<T> for_input{w + input_weights, width, TRANSPOSED};
        Factor<T> for_state{w + state_weights, hidden, TRANSPOSED};
        multiply<T>(for_input, {x, width}, width, {gates, rows, columns}, false);
        std::vector<T> shares(rows * sequences); // backwards, one that joins finds its own still 0
        for (const Turn &turn : turns) {
            Factor<T> states{output + turn.last_start * y_width, y_width};
            if (turn.continuing > 0)
                multiply(for_state, states, hidden, {shares.data(), rows, turn.continuing}, false);
            side_by_side(turn.count, 8 * turn.count * rows, [&](ptrdiff_t i) {
                Terms<T> terms{w + bias, &shares[i * rows], w + state_bias};
                step_forward(stack.cell, unit_of(turn, i), terms);
            });
        }
    }

    // The second way adds to what the first has left in dx.
    void backward(const T *dy, const T *w, T *dx) const
    {
        std::vector<T> of_outputs(hidden * sequences);
        std::vector<T> of_memory(hidden * sequences);
        for (auto turn = turns.rbegin(); turn != turns.rend(); ++turn) {
            side_by_side(turn->count, 4 * turn->count * rows, [&](ptrdiff_t i) {
                const T *from_above = dy + (turn->start + i) * y_width + way * hidden;
                Gradients<T> gradients{from_above, &of_outputs[i * hidden], &of_memory[i * hidden]};
                step_backward(stack.cell, unit_of(*turn, i), gradients);
            });
            if (turn->continuing == 0)
                continue;
            with_state_gradients(
                turn->start, [&](ptrdiff_t first, ptrdiff_t count, Factor<T> gradients) {
                    Factor<T> weights{w + state_weights + first * hidden, hidden};
                    Product<T> earlier{of_outputs.data(), hidden, turn->continuing};
                    multiply(weights, gradients, count, earlier, true);
                });
        }
        multiply<T>({w + input_weights, width}, {gates, rows}, rows, {dx, width, columns},
                    way == 1);
    }

    void add_weight_gradients(const T *x, T *dw) const
    {
        std::vector<T> states(hidden * columns);
        for (const Turn &turn : turns) {
            for (ptrdiff_t i = 0; i < turn.continuing; i++)
                std::copy_n(unit_of(turn, i).last_output, hidden,
                            &states[(turn.start + i) * hidden]);
        }
        const std::vector<T> ones(columns, 1);
        auto add = [&](Factor<T> inputs, Factor<T> gradients, ptrdiff_t count, T *matrix,
                       T *biases) {
            Product<T> of_matrix{matrix, inputs.column_step, count};
            multiply(inputs, gradients.transposed(), columns, of_matrix, true);
            multiply<T>(gradients, {ones.data(), columns}, columns, {biases, count, 1}, true);
        };
        add({x, width}, {gates, rows}, rows, dw + input_weights, dw + bias);
        with_state_gradients(0, [&](ptrdiff_t first, ptrdiff_t count, Factor<T> gradients) {
            T *matrix = dw + state_weights + first * hidden;
            add({states.data(), hidden}, gradients, count, matrix, dw + state_bias + first);
        });
    }
};

} // namespace

ptrdiff_t Stack::columns() const
{
    size_t all = 0;
    for (size_t count : counts)
        all += count;
    return static_cast<ptrdiff_t>(all);
}

ptrdiff_t Stack::weight_count() const
{
    return matrices_before(*this, layers * ways) + layers * ways * 2 * rows_of(*this);
}

ptrdiff_t Stack::kept_count() const
{
    return kept_before(*this, layers * ways) + (layers - 1) * y_width_of(*this) * columns();
}

template <class T> void StackRunner<T>::forward(const T *x, const T *w) const
{
    for (ptrdiff_t layer = 0; layer < stack.layers; layer++) {
        for (ptrdiff_t way = 0; way < stack.ways; way++)
            Run<T>(*this, layer, way).forward(layer ? output_of(*this, layer - 1) : x, w);
    }
}

template <class T> void StackRunner<T>::backward(const T *dy, const T *w, T *dx) const
{
    std::vector<T> above;
    std::vector<T> below;
    for (ptrdiff_t layer = stack.layers - 1; layer >= 0; layer--) {
        below.resize(layer ? y_width_of(stack) * stack.columns() : 0);
        for (ptrdiff_t way = 0; way < stack.ways; way++)
            Run<T>(*this, layer, way).backward(dy, w, layer ? below.data() : dx);
        above.swap(below);
        dy = above.data();
    }
}

template <class T> void StackRunner<T>::add_weight_gradients(const T *x, T *dw) const
{
    for (ptrdiff_t layer = 0; layer < stack.layers; layer++) {
        const T *input = layer ? output_of(*this, layer - 1) : x;
        for (ptrdiff_t way = 0; way < stack.ways; way++)
            Run<T>(*this, layer, way).add_weight_gradients(input, dw);
    }
}

template struct StackRunner<float>;
template struct StackRunner<double>;

} // namespace kernels
