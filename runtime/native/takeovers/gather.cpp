// gather follows its indices unchecked, those in a minibatch's gaps too. Its gradient takes the
// table's matrix to have a column for each entry, which is so only for a table with two axes.
#include "abi/nodes.h"
#include "takeovers/support.h"

namespace {

template <class T> size_t entries_of(const ComputationNode<T> &table)
{
    size_t rank = rank_of(table.shape());
    return rank > 0 ? table.shape().sizes.of[rank - 1] : 1;
}

template <class T> void clear_gaps(const ComputationNode<T> &node, Matrix<T> &matrix)
{
    if (node.has_gaps())
        matrix.MaskColumnsValue(node.sequences()->GetColumnsValidityMask(matrix.GetDeviceId()), 0,
                                1);
}

} // namespace

namespace Microsoft::MSR::CNTK {

template <class T> void GatherNode<T>::ForwardPropNonLooping()
{
    Matrix<T> &indices = this->input(0).value();
    if (indices.GetMatrixType() == DENSE) {
        clear_gaps(this->input(0), indices);
        OnHost<T> given(indices);
        size_t count = count_of(indices);
        size_t entries = entries_of(this->input(1));
        for (size_t i = 0; i < count; i++) {
            double index = given[i];
            bool is_inside = index > -1 && index < static_cast<double>(entries); // a NaN is not
            if (!is_inside)
                refuse(this->name(), "the index %.9g is outside a table of %zu entries", index,
                       entries);
        }
    }
    cntks<&GatherNode::ForwardPropNonLooping>(this);
}

template <class T> void GatherNode<T>::BackpropToNonLooping(size_t input)
{
    if (input == 0)
        return;
    clear_gaps<T>(*this, *this->gradient());
    Matrix<T> &table = *this->input(1).gradient();
    size_t rows = table.GetNumRows();
    size_t columns = table.GetNumCols();
    size_t entries = entries_of(this->input(1));
    bool is_reshaped = columns != entries && table.GetMatrixType() == DENSE;
    if (is_reshaped)
        table.Reshape(rows * columns / entries, entries);
    if (IS_2_6 && !this->input(0).sequences()) // it would ask those for their gaps
        table.ScatterToIndices(*this->gradient(), this->input(0).value(), rows * columns / entries,
                               nullptr);
    else
        cntks<&GatherNode::BackpropToNonLooping>(this, input);
    if (is_reshaped)
        table.Reshape(rows, columns);
}

template struct GatherNode<float>;
template struct GatherNode<double>;

} // namespace Microsoft::MSR::CNTK
