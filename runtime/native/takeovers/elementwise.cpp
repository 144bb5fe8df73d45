// Element-wise functions, reductions and softmax of floats on a CPU go to our vector loops. CNTK's
// own take one number at a time, and add up on one thread.
#include "kernels/functions.h"
#include "kernels/tensors.h"
#include "takeovers/rehearsal.h"
#include "takeovers/support.h"

namespace {

using namespace kernels::functions;
using kernels::loop_of;

constexpr ptrdiff_t EFFORT_OF_EXP = 4;

// It has no loop for a function that is left to CNTK.
kernels::Function function_for(ElementWiseOperator op)
{
    switch (op) {
    case COPY: return {loop_of<copy>, 1, true};
    case NEGATE: return {loop_of<negate>};
    case ABS: return {loop_of<magnitude>};
    case SQUARE: return {loop_of<square>};
    case ROOT: return {loop_of<root>};
    case EXP: return {loop_of<exponential>, EFFORT_OF_EXP};
    case SIGMOID: return {loop_of<plain_sigmoid>, EFFORT_OF_EXP};
    case STABLE_SIGMOID: return {loop_of<stable_sigmoid>, EFFORT_OF_EXP};
    case TANH: return {loop_of<hyperbolic_tangent>, EFFORT_OF_EXP};
    case RELU: return {loop_of<relu>};
    case SUM: return {loop_of<sum>};
    case DIFFERENCE: return {loop_of<difference>};
    case PRODUCT: return {loop_of<product>};
    case COPY_IF: return {loop_of<copy_if>};
    case COPY_IF_NOT: return {loop_of<copy_if_not>};
    case LESS: return {loop_of<less>};
    case EQUAL: return {loop_of<equal>};
    case GREATER: return {loop_of<greater>};
    case GREATER_EQUAL: return {loop_of<greater_equal>};
    case NOT_EQUAL: return {loop_of<not_equal>};
    case LESS_EQUAL: return {loop_of<less_equal>};
    case SIGMOID_GRADIENT: return {loop_of<sigmoid_gradient>};
    case TANH_GRADIENT: return {loop_of<tanh_gradient>};
    case RELU_GRADIENT: return {loop_of<relu_gradient>};
    case CHOICE: return {loop_of<choice>};
    case CLIP: return {loop_of<clip>};
    case COPY_IF_EQUAL: return {loop_of<copy_if_equal>};
    case TIMES_EXP_OF_DIFFERENCE: return {loop_of<times_exp_of_difference>};
    default: return {};
    }
}

template <size_t N> kernels::Axes axes_of(const Sizes &sizes, const StepsOf<N> &steps)
{
    kernels::Axes axes{N - 1, sizes.count, sizes.of, {}, steps[N - 1].of};
    for (size_t i = 0; i < N - 1; i++)
        axes.argument_steps[i] = steps[i].of;
    return axes;
}

// Returns false to leave the operation to CNTK.
template <size_t N>
bool by_our_loops(kernels::Place start, kernels::Blend blend, ElementWiseOperator op,
                  ElementWiseOperator reduction, const OffsetsOf<N> &offsets, const Sizes &sizes,
                  const StepsOf<N> &steps, const Sizes &reduced, const StepsOf<N> &reduced_steps)
{
    // The formula that CNTK gives MKL makes a NaN of relu(-inf), so that one is always ours.
    kernels::Function function = is_tuned() || op == RELU ? function_for(op) : kernels::Function{};
    if (!function.loop && !rehearsal)
        return false;
    for (size_t i = 0; i < N - 1; i++)
        start.arguments[i] += offsets[i];
    start.out += offsets[N - 1];
    kernels::Operation operation{function, start, blend, axes_of(sizes, steps),
                                 axes_of(reduced, reduced_steps)};
    if (rehearsal) {
        rehearsal->note(operation);
        return true;
    }
    if (reduced.count == 0)
        return kernels::map_elements(operation);
    switch (reduction) {
    case SUM: return kernels::reduce_elements(operation, kernels::Reduction::SUM);
    case MAX: return kernels::reduce_elements(operation, kernels::Reduction::MAX);
    case LOG_SUM: return kernels::reduce_elements(operation, kernels::Reduction::LOG_SUM);
    default: return false;
    }
}

bool suits_our_loops(const Matrix<float> &matrix)
{
    return is_tuned() && is_dense_on_cpu(matrix) && count_of(matrix) > 0;
}

} // namespace

namespace Microsoft::MSR::CNTK {

template <>
bool CPUMatrixSpecialUnaryTensorOpImpl(float beta, const CPUMatrix<float> &a, CPUMatrix<float> &out,
                                       float alpha, ElementWiseOperator op,
                                       ElementWiseOperator reduction, const OffsetsOf<2> &offsets,
                                       const Sizes &sizes, const StepsOf<2> &steps,
                                       const Sizes &reduced, const StepsOf<2> &reduced_steps)
{
    kernels::Place start{{a.Data()}, out.Data()};
    if (by_our_loops(start, {alpha, beta}, op, reduction, offsets, sizes, steps, reduced,
                     reduced_steps))
        return true;
    if (op == RELU) // CNTK's scalar loop has it right
        return false;
    return cntks<&CPUMatrixSpecialUnaryTensorOpImpl<float>>(
        beta, a, out, alpha, op, reduction, offsets, sizes, steps, reduced, reduced_steps);
}

template <>
bool CPUMatrixSpecialBinaryTensorOpImpl(float beta, const CPUMatrix<float> &a,
                                        const CPUMatrix<float> &b, CPUMatrix<float> &out,
                                        float alpha, ElementWiseOperator op,
                                        ElementWiseOperator reduction, const OffsetsOf<3> &offsets,
                                        const Sizes &sizes, const StepsOf<3> &steps,
                                        const Sizes &reduced, const StepsOf<3> &reduced_steps)
{
    kernels::Place start{{a.Data(), b.Data()}, out.Data()};
    if (by_our_loops(start, {alpha, beta}, op, reduction, offsets, sizes, steps, reduced,
                     reduced_steps))
        return true;
    return cntks<&CPUMatrixSpecialBinaryTensorOpImpl<float>>(
        beta, a, b, out, alpha, op, reduction, offsets, sizes, steps, reduced, reduced_steps);
}

// MKL does none of these.
template <>
bool CPUMatrixSpecialTernaryTensorOpImpl(float beta, const CPUMatrix<float> &a,
                                         const CPUMatrix<float> &b, const CPUMatrix<float> &c,
                                         CPUMatrix<float> &out, float alpha, ElementWiseOperator op,
                                         ElementWiseOperator reduction, const OffsetsOf<4> &offsets,
                                         const Sizes &sizes, const StepsOf<4> &steps,
                                         const Sizes &reduced, const StepsOf<4> &reduced_steps)
{
    kernels::Place start{{a.Data(), b.Data(), c.Data()}, out.Data()};
    return by_our_loops(start, {alpha, beta}, op, reduction, offsets, sizes, steps, reduced,
                        reduced_steps);
}

// The softmax of a whole sample is these two, in turn.
template <> Matrix<float> &Matrix<float>::AssignLogSoftmaxOf(const Matrix &x, bool by_column)
{
    if (!by_column || !suits_our_loops(x) || !is_dense_on_cpu(*this))
        return cntks<&Matrix::AssignLogSoftmaxOf>(this, x, by_column);
    Resize(x.GetNumRows(), x.GetNumCols());
    kernels::log_softmax(GetNumCols(), GetNumRows(), x.Data(), Data());
    return *this;
}

template <> Matrix<float> &Matrix<float>::InplaceExp()
{
    if (!suits_our_loops(*this))
        return cntks<&Matrix::InplaceExp>(this);
    kernels::exponentiate(count_of(*this), Data());
    return *this;
}

} // namespace Microsoft::MSR::CNTK
