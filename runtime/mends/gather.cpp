// gather follows its indices unchecked, those in a minibatch's gaps too. Its gradient takes the
// table's matrix to have a column for each entry, which is so only for a table with two axes.
#include "nodes.h"

#pragma GCC visibility push(default)
namespace Microsoft::MSR::CNTK {
template <class T> struct GatherNode : Node<T> {
    void ForwardPropNonLooping();
    void BackpropToNonLooping(size_t input);
};
} // namespace Microsoft::MSR::CNTK
#pragma GCC visibility pop

template <class T> static size_t entries_of(const Node<T> &table)
{
    return table.shape().rank() ? table.shape().sizes.of[table.shape().rank() - 1] : 1;
}

template <class T> static void clear_gaps(const Node<T> &node, Matrix<T> &matrix)
{
    if (node.has_gaps())
        matrix.MaskColumnsValue(node.mask(matrix.GetDeviceId()), 0, 1);
}

template <class T> void GatherNode<T>::ForwardPropNonLooping()
{
    Matrix<T> &indices = this->input(0).value();
    if (indices.GetMatrixType() == DENSE) {
        clear_gaps(this->input(0), indices);
        OnHost<T> given(indices);
        for (size_t i = 0, count = indices.count(), entries = entries_of(this->input(1)); i < count; i++)
            if (!(given[i] > -1 && given[i] < entries))
                refuse(this->name(), "the index %.9g is outside a table of %zu entries", given[i], entries);
    }
    (this->*cntks<&GatherNode::ForwardPropNonLooping>())();
}

template <class T> void GatherNode<T>::BackpropToNonLooping(size_t input)
{
    if (input == 0)
        return;
    clear_gaps<T>(*this, this->gradient());
    Matrix<T> &table = this->input(1).gradient();
    size_t rows = table.GetNumRows(), columns = table.GetNumCols(), entries = entries_of(this->input(1));
    bool is_reshaped = columns != entries && table.GetMatrixType() == DENSE;
    if (is_reshaped)
        table.Reshape(rows * columns / entries, entries);
    (this->*cntks<&GatherNode::BackpropToNonLooping>())(input);
    if (is_reshaped)
        table.Reshape(rows, columns);
}

#define EMIT(T) template struct Microsoft::MSR::CNTK::GatherNode<T>;
FOR_BOTH_TYPES(EMIT)
