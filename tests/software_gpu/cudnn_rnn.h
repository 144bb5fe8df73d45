// cuDNN's four recurrent networks. The forward pass notes each step on a tape, which gives the gradients.
#pragma once
#include "cudnn.h"
#include <algorithm>

class Tape {
    struct Dependence {
        int result, operand;
        double slope;
    };
    std::vector<Dependence> dependences;

public:
    Values values;

    int make(double value, std::initializer_list<std::pair<int, double>> slopes = {})
    {
        for (auto [operand, slope] : slopes)
            dependences.push_back({int(values.size()), operand, slope});
        return values.push_back(value), values.size() - 1;
    }
    int add(int a, int b) { return make(values[a] + values[b], {{a, 1}, {b, 1}}); }
    int times(int a, int b) { return make(values[a] * values[b], {{a, values[b]}, {b, values[a]}}); }
    int one_minus(int a) { return make(1 - values[a], {{a, -1}}); }
    int relu(int a) { return make(std::max(values[a], 0.0), {{a, values[a] > 0}}); }
    int tanh(int a)
    {
        double y = std::tanh(values[a]);
        return make(y, {{a, 1 - y * y}});
    }
    int sigmoid(int a)
    {
        double y = 1 / (1 + std::exp(-values[a]));
        return make(y, {{a, y * (1 - y)}});
    }

    // One row of weights, which starts there, times the inputs, plus a bias.
    int affine(int weights, const Ints &inputs, int bias)
    {
        double sum = values[bias];
        for (int input : inputs) {
            sum += values[weights] * values[input];
            dependences.push_back({int(values.size()), weights, values[input]});
            dependences.push_back({int(values.size()), input, values[weights++]});
        }
        return make(sum, {{bias, 1}});
    }

    void backwards(Values &gradients) const
    {
        for (auto step = dependences.rbegin(); step != dependences.rend(); step++)
            gradients[step->operand] += step->slope * gradients[step->result];
    }
};

struct Network {
    enum Cell { RELU, TANH, LSTM, GRU } cell;
    int hidden, layers, directions;
    Type type;

    int gates() const { return cell == LSTM ? 4 : cell == GRU ? 3 : 1; }
    // All matrices come first, for each layer and direction those of the input and then those of the state.
    int matrices(int width) const
    {
        return directions * gates() * hidden * (width + (layers - 1) * directions * hidden + layers * hidden);
    }
    // The biases follow in the same order.
    int weights(int width) const { return matrices(width) + layers * directions * 2 * gates() * hidden; }

    // The tape starts with the weights. Returns the output of each step of one sequence.
    std::vector<Ints> run(Tape &tape, std::vector<Ints> inputs) const
    {
        int matrix = 0, bias = matrices(inputs[0].size()), rows = gates() * hidden;
        for (int layer = 0; layer < layers; layer++) {
            std::vector<Ints> outputs(inputs.size());
            int width = inputs[0].size();
            for (int direction = 0; direction < directions;
                 direction++, matrix += rows * (width + hidden), bias += 2 * rows) {
                Ints state(hidden, tape.make(0)), memory = state;
                for (size_t step = 0; step < inputs.size(); step++) {
                    size_t time = direction ? inputs.size() - 1 - step : step;
                    Ints from_input, from_state;
                    for (int row = 0; row < rows; row++) {
                        from_input.push_back(tape.affine(matrix + row * width, inputs[time], bias + row));
                        from_state.push_back(
                            tape.affine(matrix + rows * width + row * hidden, state, bias + rows + row));
                    }
                    for (int unit = 0; unit < hidden; unit++)
                        advance(tape, &from_input[unit], &from_state[unit], state[unit], memory[unit]);
                    outputs[time].insert(outputs[time].end(), state.begin(), state.end());
                }
            }
            inputs = outputs;
        }
        return inputs;
    }

    // An LSTM's gates are input, forget, new memory and output. A GRU's are reset, update and new state.
    void advance(Tape &t, const int *from_input, const int *from_state, int &state, int &memory) const
    {
        auto gate = [&](int number) { return t.add(from_input[number * hidden], from_state[number * hidden]); };
        if (cell == LSTM) {
            memory = t.add(t.times(t.sigmoid(gate(1)), memory), t.times(t.sigmoid(gate(0)), t.tanh(gate(2))));
            state = t.times(t.sigmoid(gate(3)), t.tanh(memory));
        }
        else if (cell == GRU) {
            int update = t.sigmoid(gate(1)),
                proposed = t.tanh(t.add(from_input[2 * hidden], t.times(t.sigmoid(gate(0)), from_state[2 * hidden])));
            state = t.add(t.times(t.one_minus(update), proposed), t.times(update, state));
        }
        else
            state = cell == RELU ? t.relu(gate(0)) : t.tanh(gate(0));
    }
};

// A batch is packed step by step, the longest sequence first. It is handled here as one tensor of rows.
struct Packed {
    std::vector<Ints> sequences; // the rows of each
    Tensor rows;

    Packed() = default;
    Packed(Type type, const Ints &lengths, int width) : sequences(lengths.size())
    {
        REQUIRE(std::is_sorted(lengths.rbegin(), lengths.rend()) && lengths.back() > 0, BAD_PARAM);
        int count = 0;
        for (int step = 0; step < lengths[0]; step++)
            for (size_t sequence = 0; sequence < lengths.size() && lengths[sequence] > step; sequence++)
                sequences[sequence].push_back(count++);
        rows = {type, {count, width}, {width, 1}};
    }
};

// Returns the outputs. Given their gradients, it replaces the weights and the inputs with theirs.
static Values pass(const Network &network, const Packed &batch, Values &weights, Values &inputs,
                   const Values *output_gradients)
{
    size_t width = batch.rows.sizes[1], out_width = network.hidden * network.directions;
    REQUIRE(int(weights.size()) == network.weights(width), BAD_PARAM);
    Values outputs(batch.rows.sizes[0] * out_width), weight_gradients(weights.size());
    for (const Ints &rows : batch.sequences) {
        Tape tape;
        tape.values = weights;
        std::vector<Ints> in(rows.size());
        for (size_t time = 0; time < rows.size(); time++)
            for (size_t n = 0; n < width; n++)
                in[time].push_back(tape.make(inputs[rows[time] * width + n]));
        std::vector<Ints> out = network.run(tape, in);
        Values gradients(tape.values.size());
        for (size_t time = 0; time < rows.size(); time++)
            for (size_t n = 0; n < out_width; n++) {
                outputs[rows[time] * out_width + n] = tape.values[out[time][n]];
                gradients[out[time][n]] += output_gradients ? (*output_gradients)[rows[time] * out_width + n] : 0;
            }
        if (!output_gradients) continue;
        tape.backwards(gradients);
        for (size_t n = 0; n < weights.size(); n++)
            weight_gradients[n] += gradients[n];
        for (size_t time = 0; time < rows.size(); time++)
            for (size_t n = 0; n < width; n++)
                inputs[rows[time] * width + n] = gradients[in[time][n]];
    }
    if (output_gradients) weights = weight_gradients;
    return outputs;
}

// The reserve holds the inputs for the backward pass, and then the weights' gradients.
static size_t reserve_size(const Network &network, const Packed &x)
{
    return sizeof(double) * (x.rows.count() + network.weights(x.rows.sizes[1]));
}
static const size_t WORKSPACE = 1024;

static void require_room(const Network &network, const Packed &x, const Packed &y, size_t workspace, void *reserve,
                         size_t reserved)
{
    REQUIRE(x.sequences == y.sequences && y.rows.sizes[1] == network.hidden * network.directions &&
                x.rows.type == network.type,
            BAD_PARAM);
    REQUIRE(workspace >= WORKSPACE && reserved >= reserve_size(network, x) && on_device(reserve), BAD_PARAM);
}
