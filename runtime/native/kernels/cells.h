// One step of one sequence in a recurrent cell, after the matrix products. The gates are cuDNN's:
// input, forget, fresh and output for an LSTM, and reset, keep and fresh for a GRU.
#pragma once
#include "kernels/exponentials.h"
#include "kernels/instructions.h"
#include "kernels/recurrent.h"

namespace kernels {

template <class T> struct Unit {
    ptrdiff_t width;
    T *gates;  // first the input's share of their sums, then their values, then the sums' gradients
    T *memory; // an LSTM's cell state. In a GRU, the state's share of `fresh`, then its gradient
    T *output;
    const T *last_memory;
    const T *last_output;

    T &gate(ptrdiff_t number, ptrdiff_t i) const { return gates[number * width + i]; }
};

// The other terms of the gates' sums.
template <class T> struct Terms {
    const T *bias;
    const T *state_share;
    const T *state_bias;

    T sum(const Unit<T> &unit, ptrdiff_t gate, ptrdiff_t i) const
    {
        ptrdiff_t at = gate * unit.width + i;
        return unit.gates[at] + bias[at] + state_share[at] + state_bias[at];
    }
};

// The gradients of a step. The last two come from the later step, and go on to the earlier one.
template <class T> struct Gradients {
    const T *from_above;
    T *of_output;
    T *of_memory;
};

template <class T> void lstm_forward(Unit<T> unit, Terms<T> terms)
{
    vector_loop(unit.width, [=](ptrdiff_t i) {
        T input = sigmoid_of(terms.sum(unit, 0, i));
        T forget = sigmoid_of(terms.sum(unit, 1, i));
        T fresh = tanh_of(terms.sum(unit, 2, i));
        T output = sigmoid_of(terms.sum(unit, 3, i));
        unit.gate(0, i) = input;
        unit.gate(1, i) = forget;
        unit.gate(2, i) = fresh;
        unit.gate(3, i) = output;
        unit.memory[i] = forget * unit.last_memory[i] + input * fresh;
        unit.output[i] = output * tanh_of(unit.memory[i]);
    });
}

template <class T> void lstm_backward(Unit<T> unit, Gradients<T> gradients)
{
    vector_loop(unit.width, [=](ptrdiff_t i) {
        T input = unit.gate(0, i);
        T forget = unit.gate(1, i);
        T fresh = unit.gate(2, i);
        T output = unit.gate(3, i);
        T shown = tanh_of(unit.memory[i]);
        T of_output = gradients.from_above[i] + gradients.of_output[i];
        T of_memory = gradients.of_memory[i] + of_output * output * (1 - shown * shown);
        unit.gate(0, i) = of_memory * fresh * input * (1 - input);
        unit.gate(1, i) = of_memory * unit.last_memory[i] * forget * (1 - forget);
        unit.gate(2, i) = of_memory * input * (1 - fresh * fresh);
        unit.gate(3, i) = of_output * shown * output * (1 - output);
        gradients.of_memory[i] = of_memory * forget;
        gradients.of_output[i] = 0;
    });
}

template <class T> void gru_forward(Unit<T> unit, Terms<T> terms)
{
    vector_loop(unit.width, [=](ptrdiff_t i) {
        ptrdiff_t third = 2 * unit.width + i;
        T reset = sigmoid_of(terms.sum(unit, 0, i));
        T keep = sigmoid_of(terms.sum(unit, 1, i));
        unit.memory[i] = terms.state_share[third] + terms.state_bias[third];
        T fresh = tanh_of(unit.gates[third] + terms.bias[third] + reset * unit.memory[i]);
        unit.gate(0, i) = reset;
        unit.gate(1, i) = keep;
        unit.gate(2, i) = fresh;
        unit.output[i] = (1 - keep) * fresh + keep * unit.last_output[i];
    });
}

template <class T> void gru_backward(Unit<T> unit, Gradients<T> gradients)
{
    vector_loop(unit.width, [=](ptrdiff_t i) {
        T reset = unit.gate(0, i);
        T keep = unit.gate(1, i);
        T fresh = unit.gate(2, i);
        T of_output = gradients.from_above[i] + gradients.of_output[i];
        T of_fresh = of_output * (1 - keep) * (1 - fresh * fresh);
        unit.gate(0, i) = of_fresh * unit.memory[i] * reset * (1 - reset);
        unit.gate(1, i) = of_output * (unit.last_output[i] - fresh) * keep * (1 - keep);
        unit.gate(2, i) = of_fresh;
        unit.memory[i] = of_fresh * reset;
        gradients.of_output[i] = of_output * keep;
    });
}

template <class T> void step_forward(Cell cell, Unit<T> unit, Terms<T> terms)
{
    switch (cell) {
    case Cell::LSTM: return lstm_forward(unit, terms);
    case Cell::GRU: return gru_forward(unit, terms);
    case Cell::TANH:
        return vector_loop(unit.width,
                           [=](ptrdiff_t i) { unit.output[i] = tanh_of(terms.sum(unit, 0, i)); });
    case Cell::RELU:
        return vector_loop(unit.width, [=](ptrdiff_t i) {
            T sum = terms.sum(unit, 0, i);
            unit.output[i] = sum <= 0 ? 0 : sum;
        });
    }
}

template <class T> void step_backward(Cell cell, Unit<T> unit, Gradients<T> gradients)
{
    if (cell == Cell::LSTM)
        return lstm_backward(unit, gradients);
    if (cell == Cell::GRU)
        return gru_backward(unit, gradients);
    vector_loop(unit.width, [=](ptrdiff_t i) {
        T output = unit.output[i];
        T slope = cell == Cell::TANH ? 1 - output * output : static_cast<T>(output > 0);
        unit.gates[i] = (gradients.from_above[i] + gradients.of_output[i]) * slope;
        gradients.of_output[i] = 0;
    });
}

} // namespace kernels
