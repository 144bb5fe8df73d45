// Each node that draws random numbers has a generator of its own, which is known by its seed and by
// how many it has drawn. python/generators.py keeps a table of those between a trainer's steps.
#include "abi/nodes.h"
#include "kernels/dropout.h"
#include "takeovers/support.h"

namespace {

struct Row {
    uint64_t node; // the number in its name
    uint64_t seed;
    uint64_t drawn;
    uint64_t device_kind; // 0 until the node has run; then 1 for a CPU and 2 for a GPU
    uint64_t is_to_be_restored;
};

thread_local Row *table = nullptr;
thread_local size_t table_size = 0;
thread_local uint64_t *uncounted = nullptr;

Row *row_of(std::wstring_view name)
{
    uint64_t number = 0;
    for (size_t at = name.find_first_of(L"0123456789");
         at < name.size() && name[at] >= L'0' && name[at] <= L'9'; at++)
        number = 10 * number + (name[at] - L'0');
    Row *found =
        std::find_if(table, table + table_size, [&](const Row &row) { return row.node == number; });
    return found == table + table_size ? nullptr : found;
}

// For as long as it lives, the node draws.
class Drawing {
    RngUser &generator;
    Row *row;

public:
    // A CPU would take hours to pass over all that a GPU has drawn, and gets other numbers anyway.
    template <class T>
    Drawing(const ComputationNode<T> &node, size_t offset)
        : generator(node.generator(offset)), row(table ? row_of(node.name()) : nullptr)
    {
        if (!row)
            return;
        uint64_t kind =
            offset == layout::SAMPLER_GENERATOR || node.value().GetDeviceId() == CPU ? 1 : 2;
        bool is_elsewhere = row->seed != generator.seed || row->drawn != generator.drawn;
        if (row->is_to_be_restored != 0 && row->device_kind == kind && is_elsewhere)
            generator.SetRngState(row->seed, row->drawn);
        row->device_kind = kind;
        row->is_to_be_restored = 0;
    }

    Drawing(const Drawing &) = delete;

    ~Drawing()
    {
        if (!row)
            return;
        row->seed = generator.seed;
        row->drawn = generator.drawn;
    }
};

} // namespace

extern "C" void cntk_env_note_generators(Row *rows, size_t count)
{
    table = rows;
    table_size = count;
}

namespace Microsoft::MSR::CNTK {

template <class T> void DropoutNode<T>::ForwardProp(const FrameRange &steps)
{
    Drawing drawing(*this, layout::DROPOUT_GENERATOR);
    cntks<&DropoutNode::ForwardProp>(this, steps);
}

// NOLINTNEXTLINE(readability-const-return-type)
template <class T> const theirs::vector<size_t> RandomSampleNodeBase<T>::RunSampling(size_t &tries)
{
    Drawing drawing(*this, layout::SAMPLER_GENERATOR);
    return cntks<&RandomSampleNodeBase::RunSampling>(this, tries);
}

template <class T> void RandomDistributionNode<T>::ForwardProp(const FrameRange &steps)
{
    Drawing drawing(*this, layout::DISTRIBUTION_GENERATOR);
    uint64_t more = 0;
    Meanwhile told(uncounted, &more);
    cntks<&RandomDistributionNode::ForwardProp>(this, steps);
    this->generator(layout::DISTRIBUTION_GENERATOR).drawn += more;
}

// A normal value can take several random numbers. The node counts one, and rounds up to even.
template <class T> void Matrix<T>::SetGaussianRandomValue(RNGHandle &random, T mean, T deviation)
{
    if (!uncounted || layout::field_of<int>(&random, layout::GENERATOR_DEVICE) != CPU)
        return cntks<&Matrix::SetGaussianRandomValue>(this, random, mean, deviation);
    const auto &twister = layout::field_of<theirs::Twister>(&random, layout::GENERATOR_STATE);
    kernels::Twister before = twister;
    cntks<&Matrix::SetGaussianRandomValue>(this, random, mean, deviation);
    *uncounted = kernels::draws_between(before, twister) - (count_of(*this) + 1) / 2 * 2;
}

template struct DropoutNode<float>;
template struct DropoutNode<double>;
template struct RandomDistributionNode<float>;
template struct RandomDistributionNode<double>;
template struct RandomSampleNodeBase<float>;
template struct RandomSampleNodeBase<double>;
template class Matrix<float>;
template class Matrix<double>;

} // namespace Microsoft::MSR::CNTK
