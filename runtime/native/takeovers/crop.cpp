// CNTK's crop works on all the steps at each step of a recurrence. Its gradient also clears the
// operand's, and so loses the share of every other node that uses that.
#include "abi/nodes.h"
#include "takeovers/support.h"

namespace {

// Where the result's numbers lie in the operand. The node has checked that they fit.
struct Window {
    Sizes sizes;
    Steps own_steps;
    Steps operands_steps;
    size_t offset;

    template <class T> Window(const ComputationNode<T> &crop, const Matrix<T> &result)
    {
        ptrdiff_t width = size_along(crop.shape(), 0);
        ptrdiff_t height = size_along(crop.shape(), 1);
        ptrdiff_t full_width = size_along(crop.input(0).shape(), 0);
        ptrdiff_t full_height = size_along(crop.input(0).shape(), 1);
        size_t planes = count_of(result) / (width * height);
        sizes = {{static_cast<size_t>(width), static_cast<size_t>(height), planes}, 3};
        own_steps = {{1, width, width * height}, 3};
        operands_steps = {{1, full_width, full_width * full_height}, 3};
        offset = crop.top() * full_width + crop.left();
    }
};

template <class T> bool has_its_operands_steps(const ComputationNode<T> &crop)
{
    return crop.sequences() == crop.input(0).sequences();
}

} // namespace

namespace Microsoft::MSR::CNTK {

template <class T> void CropNode<T>::ForwardProp(const FrameRange &steps)
{
    if (steps.step == FrameRange::ALL_STEPS || !has_its_operands_steps(*this))
        return cntks<&CropNode::ForwardProp>(this, steps);
    Matrix<T> y = this->ValueFor(steps);
    Window window(*this, y);
    y.TensorOp(0, this->input(0).ValueFor(steps), 1, COPY, SUM, {window.offset, 0}, window.sizes,
               {window.operands_steps, window.own_steps}, {}, {});
}

template <class T> void CropNode<T>::BackpropTo(size_t input, const FrameRange &steps)
{
    if (input != 0 || !has_its_operands_steps(*this))
        return cntks<&CropNode::BackpropTo>(this, input, steps);
    Matrix<T> dy = this->GradientFor(steps);
    Matrix<T> dx = this->input(0).GradientFor(steps);
    Window window(*this, dy);
    dx.TensorOp(1, dy, 1, COPY, SUM, {0, window.offset}, window.sizes,
                {window.own_steps, window.operands_steps}, {}, {});
}

template struct CropNode<float>;
template struct CropNode<double>;

} // namespace Microsoft::MSR::CNTK
