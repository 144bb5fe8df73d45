// Gradients that CNTK's table of element-wise functions has wrong.
#include "nodes.h"

template <class T> using Binary = void (Matrix<T>::*)(T, const Matrix<T> &, const Matrix<T> &, T alpha, TENSOR_PLACES(3));
template <class T> using Ternary = void (Matrix<T>::*)(T, const Matrix<T> &, const Matrix<T> &, const Matrix<T> &, T alpha, TENSOR_PLACES(4));

template <class T> void Matrix<T>::TensorOp(T beta, const Matrix &a, const Matrix &b, T alpha, TENSOR_PLACES(3))
{
    auto original = cntks<static_cast<Binary<T>>(&Matrix::TensorOp)>();
    if (op == ROOT_GRADIENT && !reduced.count) { // a / 2b, which must be 0 and not NaN where both are
        Like<T> quotients(*this);
        (quotients.*original)(0, a, b, 1, op, reduction, offsets, sizes, steps, reduced, reduced_steps);
        return (this->*original)(beta, a, quotients, alpha, COPY_IF, reduction, {offsets[0], offsets[2], offsets[2]}, sizes,
                                 {steps[0], steps[2], steps[2]}, reduced, reduced_steps);
    }
    if (RELEASE == 251 || op != TAN_GRADIENT)
        return (this->*original)(beta, a, b, alpha, op, reduction, offsets, sizes, steps, reduced, reduced_steps);
    // The node passes its output as b, which CNTK takes for the input. a (1 + b b) is 2 a - a (1 - b b).
    (this->*original)(beta, a, b, -alpha, TANH_GRADIENT, reduction, offsets, sizes, steps, reduced, reduced_steps);
    TensorOp(1, a, 2 * alpha, COPY, reduction, {offsets[0], offsets[2]}, sizes, {steps[0], steps[2]}, reduced,
             {reduced_steps[0], reduced_steps[2]});
}

// Calls visit with each place in the three arguments and the result.
template <class Visit> static void each_place(const Sizes &sizes, const std::array<Steps, 4> &steps, size_t axes, std::array<size_t, 4> at, Visit visit)
{
    if (!axes)
        return visit(at);
    for (size_t n = 0; n < sizes.of[axes - 1]; n++) {
        each_place(sizes, steps, axes - 1, at, visit);
        for (int i = 0; i < 4; i++)
            at[i] += steps[i].of[axes - 1];
    }
}

// The gradient of reduce_prod is dy times the product, divided by each factor, and so CNTK gives a
// zero nothing. The only zero of a product gets dy times the other factors.
template <class T> void Matrix<T>::TensorOp(T beta, const Matrix &dy, const Matrix &y, const Matrix &x, T alpha, TENSOR_PLACES(4))
{
    (this->*cntks<static_cast<Ternary<T>>(&Matrix::TensorOp)>())(beta, dy, y, x, alpha, op, reduction, offsets, sizes, steps, reduced, reduced_steps);
    if (op != TIMES_QUOTIENT)
        return;
    OnHost<T> above(dy), factors(x);
    std::vector<double> others(y.count(), 1);
    std::vector<size_t> zeros(y.count());
    std::vector<T> owed(count());
    each_place(sizes, steps, sizes.count, offsets, [&](auto at) { factors[at[2]] ? others[at[1]] *= factors[at[2]] : zeros[at[1]]++; });
    each_place(sizes, steps, sizes.count, offsets, [&](auto at) {
        if (!factors[at[2]] && zeros[at[1]] == 1)
            owed[at[3]] = above[at[0]] * others[at[1]];
    });
    ScaleAndAdd(alpha, Like<T>(*this, owed), *this);
}

#define EMIT(Type)                                                                                       \
    template void Matrix<Type>::TensorOp(Type, const Matrix &, const Matrix &, Type, TENSOR_PLACES(3));  \
    template void Matrix<Type>::TensorOp(Type, const Matrix &, const Matrix &, const Matrix &, Type, TENSOR_PLACES(4));
FOR_BOTH_TYPES(EMIT)
