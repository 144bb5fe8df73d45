// The gradients of sqrt, tan, reduce_prod and pow, which CNTK has wrong on either device.
//
// In a recurrence, an operation covers one step of matrices that hold all the steps. So what is
// made here has the size of the operation, and never that of a matrix.
#include "abi/nodes.h"
#include "takeovers/support.h"

namespace {

// The values of an operation, side by side.
template <class T> struct Packed : Matrix<T> {
    Steps steps{{}, 0};

    Packed(const Sizes &sizes, int device) : Matrix<T>(count_of(sizes), 1, device)
    {
        for (size_t step = 1; steps.count < sizes.count; steps.count++) {
            steps.of[steps.count] = static_cast<ptrdiff_t>(step);
            step *= sizes.of[steps.count];
        }
    }

    Packed(const Matrix<T> &from, size_t offset, const Sizes &sizes, const Steps &from_steps)
        : Packed(sizes, from.GetDeviceId())
    {
        this->TensorOp(0, from, 1, COPY, SUM, {offset, 0}, sizes, {from_steps, steps}, {}, {});
    }
};

// Tells which product each factor belongs to. A product does not move along the axes that it spans.
size_t product_of_factor(size_t factor, const Sizes &sizes, const Steps &product_steps)
{
    size_t product = 0;
    for (size_t axis = 0; axis < sizes.count; axis++) {
        if (product_steps.of[axis] != 0)
            product = product * sizes.of[axis] + factor % sizes.of[axis];
        factor /= sizes.of[axis];
    }
    return product;
}

// Gives the product of the other factors for the only zero of a product, and 0 for every other
// factor. It is empty if there are no zeros.
template <class T>
std::vector<T> slopes_at_zeros(const OnHost<T> &factors, const Sizes &sizes,
                               const Steps &product_steps)
{
    size_t count = count_of(sizes);
    size_t first_zero = 0;
    while (first_zero < count && factors[first_zero] != 0)
        first_zero++;
    if (first_zero == count)
        return {};

    std::vector<double> others(count, 1);
    std::vector<size_t> zeros(count);
    for (size_t i = 0; i < count; i++) {
        size_t product = product_of_factor(i, sizes, product_steps);
        if (factors[i] == 0)
            zeros[product]++;
        else
            others[product] *= factors[i];
    }
    std::vector<T> slopes(count);
    for (size_t i = first_zero; i < count; i++) {
        size_t product = product_of_factor(i, sizes, product_steps);
        if (factors[i] == 0 && zeros[product] == 1)
            slopes[i] = static_cast<T>(others[product]);
    }
    return slopes;
}

} // namespace

namespace Microsoft::MSR::CNTK {

template <class T>
void Matrix<T>::TensorOp(T beta, const Matrix &a, const Matrix &b, T alpha, ElementWiseOperator op,
                         ElementWiseOperator reduction, const OffsetsOf<3> &offsets,
                         const Sizes &sizes, const StepsOf<3> &steps, const Sizes &reduced,
                         const StepsOf<3> &reduced_steps)
{
    constexpr auto THIS_ONE = static_cast<BinaryTensorOp<T>>(&Matrix::TensorOp);
    if (op == ROOT_GRADIENT && reduced.count == 0) {
        // It is a / 2b, which must be 0 and not NaN where both are 0.
        Packed<T> quotients(sizes, GetDeviceId());
        OffsetsOf<3> into_quotients{offsets[0], offsets[1], 0};
        StepsOf<3> their_steps{steps[0], steps[1], quotients.steps};
        cntks<THIS_ONE>(&quotients, 0, a, b, 1, op, reduction, into_quotients, sizes, their_steps,
                        reduced, reduced_steps);
        TensorOp(beta, a, quotients, alpha, COPY_IF, reduction, {offsets[0], 0, offsets[2]}, sizes,
                 {steps[0], quotients.steps, steps[2]}, reduced, reduced_steps);
    } else if (op == TAN_GRADIENT && !IS_2_5_1) {
        // The node passes its output as b, which CNTK takes for the input. The right gradient,
        // a (1 + b b), is 2 a less that of tanh.
        TensorOp(beta, a, b, -alpha, TANH_GRADIENT, reduction, offsets, sizes, steps, reduced,
                 reduced_steps);
        TensorOp(1, a, 2 * alpha, COPY, reduction, {offsets[0], offsets[2]}, sizes,
                 {steps[0], steps[2]}, reduced, {reduced_steps[0], reduced_steps[2]});
    } else {
        cntks<THIS_ONE>(this, beta, a, b, alpha, op, reduction, offsets, sizes, steps, reduced,
                        reduced_steps);
    }
}

// The gradient of reduce_prod is a, from above, times the product b, divided by each factor c. So
// CNTK gives a zero nothing.
template <class T>
void Matrix<T>::TensorOp(T beta, const Matrix &a, const Matrix &b, const Matrix &c, T alpha,
                         ElementWiseOperator op, ElementWiseOperator reduction,
                         const OffsetsOf<4> &offsets, const Sizes &sizes, const StepsOf<4> &steps,
                         const Sizes &reduced, const StepsOf<4> &reduced_steps)
{
    constexpr auto THIS_ONE = static_cast<TernaryTensorOp<T>>(&Matrix::TensorOp);
    cntks<THIS_ONE>(this, beta, a, b, c, alpha, op, reduction, offsets, sizes, steps, reduced,
                    reduced_steps);
    if (op != TIMES_QUOTIENT || reduced.count > 0)
        return;
    Packed<T> factors(c, offsets[2], sizes, steps[2]);
    std::vector<T> slopes = slopes_at_zeros(OnHost<T>(factors), sizes, steps[1]);
    if (slopes.empty())
        return;
    TensorOp(1, a, Like<T>(factors, slopes), alpha, PRODUCT, SUM, {offsets[0], 0, offsets[3]},
             sizes, {steps[0], factors.steps, steps[3]}, {}, {});
}

// The gradients of pow read its operands and its result. The node does not say so, and CNTK then
// lends those matrices to other nodes.
template <class T>
bool BinaryElementWiseNode<T>::InputUsedInComputingInputNodesGradients(size_t input) const
{
    return layout::class_name_has(this, "PowNode") ||
           cntks<&BinaryElementWiseNode::InputUsedInComputingInputNodesGradients>(this, input);
}

template <class T> bool BinaryElementWiseNode<T>::OutputUsedInComputingInputNodesGradients() const
{
    return layout::class_name_has(this, "PowNode") ||
           cntks<&BinaryElementWiseNode::OutputUsedInComputingInputNodesGradients>(this);
}

template class Matrix<float>;
template class Matrix<double>;
template struct BinaryElementWiseNode<float>;
template struct BinaryElementWiseNode<double>;

} // namespace Microsoft::MSR::CNTK
