// optimized_rnnstack, which CNTK has only for a GPU.
#include "kernels/recurrent.h"
#include "abi/nodes.h"
#include "takeovers/support.h"
#include <mutex>

namespace {

using kernels::Cell;
using kernels::Stack;

// CNTK keeps the counts of sequences in one vector for the whole process. They go from the packing
// to the forward pass that follows it through this one instead.
thread_local theirs::vector<size_t> packed_counts;
std::mutex packing; // on Windows, it writes to CNTK's vector whichever it is given

// Gives the number of sequences that have each step.
theirs::vector<size_t> counts_in(const MBLayout &layout)
{
    theirs::vector<size_t> counts;
    for (const MBLayout::Sequence &sequence : layout.without_gaps()) {
        auto length = static_cast<size_t>(sequence.end - sequence.begin);
        counts.resize(std::max(counts.size(), length));
        for (size_t step = 0; step < length; step++)
            counts[step]++;
    }
    return counts;
}

Cell cell_named(std::wstring_view name)
{
    if (name == L"lstm")
        return Cell::LSTM;
    if (name == L"gru")
        return Cell::GRU;
    return name == L"rnnReLU" ? Cell::RELU : Cell::TANH;
}

Stack stack_of(const RnnAttributes &attributes, size_t x_width, std::vector<size_t> counts)
{
    Stack stack;
    stack.cell = cell_named(attributes.cell);
    stack.layers = static_cast<ptrdiff_t>(attributes.layers);
    stack.ways = attributes.is_bidirectional ? 2 : 1;
    stack.x_width = static_cast<ptrdiff_t>(x_width);
    stack.hidden = static_cast<ptrdiff_t>(attributes.hidden);
    stack.counts = std::move(counts);
    return stack;
}

// The node's `reserve` matrix carries the forward pass over to the gradients. It starts with the
// input's width, the number of steps and their counts. What the kernel keeps follows those.
constexpr size_t HEAD = 2;

template <class T> size_t start_of_kept(const Stack &stack)
{
    return (HEAD + stack.counts.size()) * sizeof(size_t) / sizeof(T);
}

template <class T> void store(const Stack &stack, Matrix<T> &reserve)
{
    std::vector<size_t> sizes{static_cast<size_t>(stack.x_width), stack.counts.size()};
    sizes.insert(sizes.end(), stack.counts.begin(), stack.counts.end());
    reserve.Resize(start_of_kept<T>(stack) + stack.kept_count(), 1);
    std::memcpy(reserve.Data(), sizes.data(), sizes.size() * sizeof(size_t));
}

template <class T> Stack stored_in(const Matrix<T> &reserve, const RnnAttributes &attributes)
{
    const auto *sizes = reinterpret_cast<const size_t *>(reserve.Data());
    return stack_of(attributes, sizes[0], {sizes + HEAD, sizes + HEAD + sizes[1]});
}

template <class T>
kernels::StackRunner<T> runner_of(const Stack &stack, const Matrix<T> &reserve, const Matrix<T> &y)
{
    return {stack, reserve.Data() + start_of_kept<T>(stack), y.Data()};
}

} // namespace

namespace Microsoft::MSR::CNTK {

template <class T>
void OptimizedRNNStackNode<T>::PackSequencesForCuDNN(const Matrix<T> &from, Matrix<T> &to,
                                                     theirs::vector<size_t> &)
{
    if (this->sequences()->has_a_cut_sequence())
        refuse(this->name(),
               "optimized_rnnstack cannot carry its state from one minibatch to the next; "
               "give it whole sequences, or use Recurrence");
    packed_counts = counts_in(*this->sequences());
    theirs::vector<size_t> unused;
    std::lock_guard<std::mutex> held(packing);
    cntks<&OptimizedRNNStackNode::PackSequencesForCuDNN>(this, from, to, unused);
}

template <class T>
void Matrix<T>::RNNForward(const Matrix &x, const Matrix &weights, size_t x_width, size_t y_width,
                           const theirs::vector<size_t> &counts, const RnnAttributes &attributes,
                           Matrix &reserve, Matrix &workspace)
{
    theirs::vector<size_t> own_counts = std::exchange(packed_counts, {});
    if (own_counts.empty()) // BrainScript's recurrence along a static axis packs nothing
        own_counts = counts;
    if (!is_dense_on_cpu(*this) || !is_dense_on_cpu(x) || !is_dense_on_cpu(weights)) {
        return cntks<&Matrix::RNNForward>(this, x, weights, x_width, y_width, own_counts,
                                          attributes, reserve, workspace);
    }
    Stack stack = stack_of(attributes, x_width, {own_counts.begin(), own_counts.end()});
    if (size_t needed = stack.weight_count(); count_of(weights) != needed)
        refuse({}, "optimized_rnnstack needs %zu weights, and has %zu", needed, count_of(weights));
    size_t columns = stack.columns();
    if (count_of(x) != columns * x_width || count_of(*this) != columns * stack.ways * stack.hidden)
        refuse({}, "the matrices of optimized_rnnstack do not have its %zu steps", columns);
    store(stack, reserve);
    runner_of(stack, reserve, *this).forward(x.Data(), weights.Data());
}

template <class T>
void Matrix<T>::RNNBackwardData(const Matrix &dy, const Matrix &weights, Matrix &dx,
                                const RnnAttributes &attributes, Matrix &reserve, Matrix &workspace)
{
    if (!is_dense_on_cpu(*this))
        return cntks<&Matrix::RNNBackwardData>(this, dy, weights, dx, attributes, reserve,
                                               workspace);
    Stack stack = stored_in(reserve, attributes);
    runner_of(stack, reserve, *this).backward(dy.Data(), weights.Data(), dx.Data());
}

template <class T>
void Matrix<T>::RNNBackwardWeights(const Matrix &x, const Matrix &y, Matrix &dw,
                                   const RnnAttributes &attributes, Matrix &reserve,
                                   Matrix &workspace)
{
    if (!is_dense_on_cpu(*this))
        return cntks<&Matrix::RNNBackwardWeights>(this, x, y, dw, attributes, reserve, workspace);
    Stack stack = stored_in(reserve, attributes);
    runner_of(stack, reserve, y).add_weight_gradients(x.Data(), dw.Data());
}

template struct OptimizedRNNStackNode<float>;
template struct OptimizedRNNStackNode<double>;
template class Matrix<float>;
template class Matrix<double>;

} // namespace Microsoft::MSR::CNTK
