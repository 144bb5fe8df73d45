// A stack of recurrent layers, with the weights as cuDNN 7 lays them out: the two matrices of each
// layer and direction, and then their two biases.
#pragma once
#include <cstddef>
#include <vector>

namespace kernels {

enum class Cell { LSTM, GRU, RELU, TANH };

// The sequences are packed step by step, the longest first. So each step is a prefix of the one
// before, and each column of x and y is one sequence at one step.
struct Stack {
    Cell cell;
    ptrdiff_t layers;
    ptrdiff_t ways; // 2 if it also runs backwards
    ptrdiff_t x_width;
    ptrdiff_t hidden;
    std::vector<size_t> counts; // of the sequences at each step

    ptrdiff_t columns() const;
    ptrdiff_t weight_count() const;
    ptrdiff_t kept_count() const; // of the numbers that the gradients need from the forward pass
};

template <class T> struct StackRunner {
    const Stack &stack;
    T *kept;
    T *y;

    void forward(const T *x, const T *w) const;
    // This one changes what is kept, into what the next one needs.
    void backward(const T *dy, const T *w, T *dx) const;
    void add_weight_gradients(const T *x, T *dw) const;
};

} // namespace kernels
