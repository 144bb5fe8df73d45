// optimized_rnnstack on a CPU, with the weights as cuDNN 7 lays them out.
//
// CNTK packs the sequences step by step, the longest first, so each step is a prefix of the one
// before. What the gradients need stays in the node's `reserve` matrix.
#include "cntk.h"
#include "exponentials.h"
#include "products.h"
#include <cmath>
#include <numeric>

struct Microsoft::MSR::CNTK::RnnAttributes {
    bool is_bidirectional;
    size_t layers, hidden;
    std::wstring cell;
};

namespace {

enum Cell { LSTM, GRU, PLAIN_RELU, PLAIN_TANH };

INLINE double sigmoid_of(double x) { return 1 / (1 + std::exp(-x)); }
INLINE double tanh_of(double x) { return std::tanh(x); }
using ::sigmoid_of;
using ::tanh_of;

// One sequence at one step. The gates are i, f, g, o for an LSTM, and r, z, n for a GRU.
template <class T> struct Unit {
    T *gates;           // first the input's share of their sums, then their values, then the sums' gradients
    T *memory;          // an LSTM's cell state; the state's share of a GRU's n, and then its gradient
    T *h;               // the output
    const T *last_memory, *last_h;
};

template <class T> VECTORISED void step_forward(Cell cell, long n, Unit<T> u, const T *state_share, const T *bias, const T *state_bias)
{
    T *g = u.gates;
    auto sum = [=](long i) { return g[i] + bias[i] + state_share[i] + state_bias[i]; };
    if (cell == LSTM) {
        EACH(i, n) {
            T in = sigmoid_of(sum(i)), forget = sigmoid_of(sum(n + i)), fresh = tanh_of(sum(2 * n + i)), out = sigmoid_of(sum(3 * n + i));
            g[i] = in, g[n + i] = forget, g[2 * n + i] = fresh, g[3 * n + i] = out;
            u.memory[i] = forget * u.last_memory[i] + in * fresh;
            u.h[i] = out * tanh_of(u.memory[i]);
        }
    } else if (cell == GRU) {
        EACH(i, n) {
            T reset = sigmoid_of(sum(i)), keep = sigmoid_of(sum(n + i));
            u.memory[i] = state_share[2 * n + i] + state_bias[2 * n + i];
            T fresh = tanh_of(g[2 * n + i] + bias[2 * n + i] + reset * u.memory[i]);
            g[i] = reset, g[n + i] = keep, g[2 * n + i] = fresh;
            u.h[i] = (1 - keep) * fresh + keep * u.last_h[i];
        }
    } else if (cell == PLAIN_TANH) {
        EACH(i, n) u.h[i] = tanh_of(sum(i));
    } else {
        EACH(i, n) u.h[i] = sum(i) <= 0 ? 0 : sum(i);
    }
}

// dh and dmemory bring the gradients from the later step, and take those for the earlier one.
template <class T> VECTORISED void step_backward(Cell cell, long n, Unit<T> u, const T *dy, T *dh, T *dmemory)
{
    T *g = u.gates;
    if (cell == LSTM) {
        EACH(i, n) {
            T in = g[i], forget = g[n + i], fresh = g[2 * n + i], out = g[3 * n + i], shown = tanh_of(u.memory[i]);
            T d = dy[i] + dh[i], dc = dmemory[i] + d * out * (1 - shown * shown);
            g[i] = dc * fresh * in * (1 - in), g[n + i] = dc * u.last_memory[i] * forget * (1 - forget);
            g[2 * n + i] = dc * in * (1 - fresh * fresh), g[3 * n + i] = d * shown * out * (1 - out);
            dmemory[i] = dc * forget, dh[i] = 0;
        }
    } else if (cell == GRU) {
        EACH(i, n) {
            T reset = g[i], keep = g[n + i], fresh = g[2 * n + i], d = dy[i] + dh[i], dn = d * (1 - keep) * (1 - fresh * fresh);
            g[i] = dn * u.memory[i] * reset * (1 - reset), g[n + i] = d * (u.last_h[i] - fresh) * keep * (1 - keep);
            g[2 * n + i] = dn, u.memory[i] = dn * reset, dh[i] = d * keep;
        }
    } else {
        EACH(i, n) g[i] = (dy[i] + dh[i]) * (cell == PLAIN_TANH ? 1 - u.h[i] * u.h[i] : u.h[i] > 0), dh[i] = 0;
    }
}

template <class T> class Stack {
    const Cell cell;
    const long layers, ways, hidden, rows, y_width; // the rows are those of all the gates
    long x_width;
    std::vector<size_t> counts, starts; // of the sequences at each step, and of its first column
    long columns;
    T *kept, *const y;
    const std::vector<T> zeros = std::vector<T>(hidden);

    // One direction of one layer. The offsets are into the weights, or into their gradient.
    struct Run {
        long layer, way, width, input_weights, state_weights, bias, state_bias;
        T *gates, *memory, *h;
    };

    long width_of(long layer) const { return layer ? y_width : x_width; }
    T *output_of(long layer) const { return layer == layers - 1 ? y : kept + (layers * ways * (rows + hidden) + layer * y_width) * columns; }
    long matrices_before(long layer, long way) const
    {
        long earlier = layer ? ways * (x_width + hidden + (layer - 1) * (y_width + hidden)) : 0;
        return rows * (earlier + way * (width_of(layer) + hidden));
    }
    Run run_of(long layer, long way) const
    {
        long matrices = matrices_before(layer, way), number = layer * ways + way, bias = matrices_before(layers, 0) + number * 2 * rows;
        T *gates = kept + number * (rows + hidden) * columns;
        return {layer, way, width_of(layer), matrices, matrices + rows * width_of(layer), bias, bias + rows,
                gates, gates + rows * columns, output_of(layer) + way * hidden};
    }

    // The step that comes at that turn, the one before it, and the sequences that have both.
    struct Turn {
        long start, count, last_start, continuing;
    };
    Turn turn_of(const Run &run, size_t turn) const
    {
        size_t step = run.way ? counts.size() - 1 - turn : turn, last = !turn ? step : run.way ? step + 1 : step - 1;
        return {(long)starts[step], (long)counts[step], (long)starts[last], turn ? (long)std::min(counts[step], counts[last]) : 0};
    }
    Unit<T> unit_of(const Run &run, const Turn &turn, long sequence) const
    {
        long at = turn.start + sequence, last = turn.last_start + sequence;
        bool continues = sequence < turn.continuing;
        return {run.gates + at * rows, run.memory + at * hidden, run.h + at * y_width,
                continues ? run.memory + last * hidden : &zeros[0], continues ? run.h + last * y_width : &zeros[0]};
    }

    // Calls use with the gradients of the state's shares from that column on: a first row, its count, and them.
    template <class Use> void with_state_gradients(const Run &run, long column, Use use) const
    {
        use(0, cell == GRU ? 2 * hidden : rows, Factor<T>{run.gates + column * rows, rows});
        if (cell == GRU)
            use(2 * hidden, hidden, Factor<T>{run.memory + column * hidden, hidden});
    }

    void forward(const Run &run, const T *x, const T *w) const
    {
        multiply<T>(rows, columns, run.width, {w + run.input_weights, run.width, true}, {x, run.width}, false, run.gates, rows);
        std::vector<T> shares(rows * counts[0]);
        for (size_t number = 0; number < counts.size(); number++) {
            Turn turn = turn_of(run, number); // backwards, a sequence that joins finds its shares still zero
            if (turn.continuing)
                multiply<T>(rows, turn.continuing, hidden, {w + run.state_weights, hidden, true},
                            {run.h + turn.last_start * y_width, y_width}, false, &shares[0], rows);
            side_by_side(turn.count, 8 * turn.count * rows, [&](long i) {
                step_forward(cell, hidden, unit_of(run, turn, i), &shares[i * rows], w + run.bias, w + run.state_bias);
            });
        }
    }

    void backward(const Run &run, const T *dy, const T *w, T *dx) const
    {
        std::vector<T> dh(hidden * counts[0]), dmemory(dh.size());
        for (size_t number = counts.size(); number-- > 0;) {
            Turn turn = turn_of(run, number);
            side_by_side(turn.count, 4 * turn.count * rows, [&](long i) {
                step_backward(cell, hidden, unit_of(run, turn, i), dy + (turn.start + i) * y_width + run.way * hidden,
                              &dh[i * hidden], &dmemory[i * hidden]);
            });
            if (turn.continuing)
                with_state_gradients(run, turn.start, [&](long first, long count, Factor<T> gradients) {
                    multiply<T>(hidden, turn.continuing, count, {w + run.state_weights + first * hidden, hidden}, gradients, true, &dh[0], hidden);
                });
        }
        multiply<T>(run.width, columns, rows, {w + run.input_weights, run.width}, {run.gates, rows}, run.way, dx, run.width);
    }

    void add_weight_gradients(const Run &run, const T *x, T *dw) const
    {
        std::vector<T> last_h(hidden * columns), ones(columns, 1);
        for (size_t number = 0; number < counts.size(); number++) {
            Turn turn = turn_of(run, number);
            for (long i = 0; i < turn.continuing; i++)
                std::copy_n(unit_of(run, turn, i).last_h, hidden, &last_h[(turn.start + i) * hidden]);
        }
        auto add = [&](Factor<T> inputs, long count, Factor<T> gradients, T *matrix, T *bias) {
            multiply<T>(inputs.column_step, count, columns, inputs, gradients.transposed(), true, matrix, inputs.column_step);
            multiply<T>(count, 1, columns, gradients, {&ones[0], columns}, true, bias, count);
        };
        add({x, run.width}, rows, {run.gates, rows}, dw + run.input_weights, dw + run.bias);
        with_state_gradients(run, 0, [&](long first, long count, Factor<T> gradients) {
            add({&last_h[0], hidden}, count, gradients, dw + run.state_weights + first * hidden, dw + run.state_bias + first);
        });
    }

    static Cell cell_of(const std::wstring &name) { return name == L"lstm" ? LSTM : name == L"gru" ? GRU : name == L"rnnReLU" ? PLAIN_RELU : PLAIN_TANH; }

public:
    // The reserve starts with the input's width, the number of steps and their counts. Given those, it is made anew.
    Stack(const RnnAttributes &given, Matrix<T> &reserve, const Matrix<T> &output, std::vector<size_t> header = {})
        : cell(cell_of(given.cell)), layers(given.layers), ways(1 + given.is_bidirectional), hidden(given.hidden),
          rows(hidden * (cell == LSTM ? 4 : cell == GRU ? 3 : 1)), y_width(ways * hidden), columns(output.count() / y_width), y(output.Data())
    {
        constexpr size_t PER_SIZE = sizeof(size_t) / sizeof(T);
        if (!header.empty()) {
            reserve.Resize(header.size() * PER_SIZE + (layers * ways * (rows + hidden) + (layers - 1) * y_width) * columns, 1);
            std::memcpy(reserve.Data(), &header[0], header.size() * sizeof(size_t));
        }
        const size_t *stored = (const size_t *)reserve.Data();
        x_width = stored[0], counts.assign(stored + 2, stored + 2 + stored[1]), starts = counts;
        std::exclusive_scan(counts.begin(), counts.end(), starts.begin(), size_t(0));
        kept = reserve.Data() + (2 + counts.size()) * PER_SIZE;
    }

    void forward(const Matrix<T> &x, const Matrix<T> &weights) const
    {
        if (size_t needed = matrices_before(layers, 0) + layers * ways * 2 * rows; weights.count() != needed)
            refuse({}, "optimized_rnnstack needs %zu weights, and has %zu", needed, weights.count());
        for (long layer = 0; layer < layers; layer++)
            for (long way = 0; way < ways; way++)
                forward(run_of(layer, way), layer ? output_of(layer - 1) : x.Data(), weights.Data());
    }

    void backward(const T *dy, const T *w, T *dx) const
    {
        std::vector<T> above, below;
        for (long layer = layers - 1; layer >= 0; layer--, above.swap(below), dy = above.data()) {
            below.resize(layer ? y_width * columns : 0);
            for (long way = 0; way < ways; way++)
                backward(run_of(layer, way), dy, w, layer ? &below[0] : dx);
        }
    }

    void add_weight_gradients(const T *x, T *dw) const
    {
        for (long layer = 0; layer < layers; layer++)
            for (long way = 0; way < ways; way++)
                add_weight_gradients(run_of(layer, way), layer ? output_of(layer - 1) : x, dw);
    }
};

} // namespace

template <class T>
void Matrix<T>::RNNForward(const Matrix &x, const Matrix &weights, size_t x_width, size_t y_width, const std::vector<size_t> &counts,
                           const RnnAttributes &attributes, Matrix &reserve, Matrix &workspace)
{
    if (!is_dense_on_cpu() || !x.is_dense_on_cpu() || !weights.is_dense_on_cpu())
        return (this->*cntks<&Matrix::RNNForward>())(x, weights, x_width, y_width, counts, attributes, reserve, workspace);
    std::vector<size_t> header{x_width, counts.size()};
    header.insert(header.end(), counts.begin(), counts.end());
    Stack<T>(attributes, reserve, *this, header).forward(x, weights);
}

template <class T>
void Matrix<T>::RNNBackwardData(const Matrix &dy, const Matrix &weights, Matrix &dx, const RnnAttributes &attributes, Matrix &reserve, Matrix &workspace)
{
    if (!is_dense_on_cpu())
        return (this->*cntks<&Matrix::RNNBackwardData>())(dy, weights, dx, attributes, reserve, workspace);
    Stack<T>(attributes, reserve, *this).backward(dy.Data(), weights.Data(), dx.Data());
}

template <class T>
void Matrix<T>::RNNBackwardWeights(const Matrix &x, const Matrix &y, Matrix &dw, const RnnAttributes &attributes, Matrix &reserve, Matrix &workspace)
{
    if (!is_dense_on_cpu())
        return (this->*cntks<&Matrix::RNNBackwardWeights>())(x, y, dw, attributes, reserve, workspace);
    Stack<T>(attributes, reserve, y).add_weight_gradients(x.Data(), dw.Data());
}

#define EMIT(T)                                                                                                       \
    template void Matrix<T>::RNNForward(const Matrix &, const Matrix &, size_t, size_t, const std::vector<size_t> &,  \
                                        const RnnAttributes &, Matrix &, Matrix &);                                   \
    template void Matrix<T>::RNNBackwardData(const Matrix &, const Matrix &, Matrix &, const RnnAttributes &, Matrix &, Matrix &); \
    template void Matrix<T>::RNNBackwardWeights(const Matrix &, const Matrix &, Matrix &, const RnnAttributes &, Matrix &, Matrix &);
FOR_BOTH_TYPES(EMIT)
