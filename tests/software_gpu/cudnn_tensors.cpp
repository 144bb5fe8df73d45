// cuDNN's handle, its tensors and filters, and reductions.
#include "cudnn.h"

API cudnnCreate(Handle **handle) { return visible_cards().empty() ? NOT_INITIALIZED : (*handle = new Handle, 0); }
API cudnnDestroy(Handle *handle) { return call(__func__, handle, [&] { delete handle; }); }
API cudnnSetStream(Handle *handle, void *) { return handle ? 0 : BAD_PARAM; }
API cudnnGetStream(Handle *handle, void **stream) { return *stream = nullptr, handle ? 0 : BAD_PARAM; }
extern "C" size_t cudnnGetVersion() { return IS_CURRENT ? 92000 : 7301; }

extern "C" const char *cudnnGetErrorString(int status)
{
    switch (status) {
    case 0: return "CUDNN_STATUS_SUCCESS";
    case NOT_INITIALIZED: return "CUDNN_STATUS_NOT_INITIALIZED";
    case BAD_PARAM: return "CUDNN_STATUS_BAD_PARAM";
    case EXECUTION_FAILED: return "CUDNN_STATUS_EXECUTION_FAILED";
    case NOT_SUPPORTED: return "CUDNN_STATUS_NOT_SUPPORTED";
    }
    return "CUDNN_UNKNOWN_STATUS";
}

size_t Tensor::count() const
{
    size_t product = 1;
    for (int size : sizes)
        product *= size;
    return product;
}

size_t Tensor::place(const Ints &index) const
{
    size_t at = 0;
    for (size_t axis = 0; axis < sizes.size(); axis++)
        at = at * sizes[axis] + (sizes[axis] > 1 ? index[axis] : 0);
    return at;
}

template <class F> static void for_each_offset(const Tensor &tensor, const void *data, F function)
{
    REQUIRE(data && !tensor.sizes.empty(), BAD_PARAM);
    REQUIRE(on_device(data), EXECUTION_FAILED);
    for_each_index(tensor.sizes, [&](const Ints &index) {
        size_t offset = 0;
        for (size_t axis = 0; axis < index.size(); axis++)
            offset += size_t(index[axis]) * tensor.strides[axis];
        function(offset);
    });
}

Values Tensor::read(const void *data) const
{
    Values values;
    for_each_offset(*this, data, [&](size_t offset) { values.push_back(Numbers{data, type}[offset]); });
    return values;
}

// The two factors are doubles for a tensor of doubles, and otherwise floats. Without them, it is a plain copy.
void Tensor::write(void *data, const Values &values, const void *alpha, const void *beta) const
{
    auto factor = [&](const void *given, double otherwise) {
        return given ? Numbers{given, type == DOUBLE ? DOUBLE : FLOAT}[0] : otherwise;
    };
    const double *next = values.data();
    for_each_offset(*this, data, [&](size_t offset) {
        Numbers{data, type}.blend(offset, factor(alpha, 1) * *next++, factor(beta, 0));
    });
}

static Tensor described(Type type, int rank, const int *sizes, const int *strides)
{
    REQUIRE(unsigned(type) <= HALF && rank > 0, BAD_PARAM);
    REQUIRE(rank >= 3 && rank <= 8, NOT_SUPPORTED);
    Tensor tensor{type, {sizes, sizes + rank}, Ints(rank, 1)};
    for (int axis = rank - 1; axis >= 0; axis--) {
        tensor.strides[axis] = strides            ? strides[axis]
                               : axis == rank - 1 ? 1
                                                  : tensor.strides[axis + 1] * sizes[axis + 1];
        REQUIRE(sizes[axis] > 0 && tensor.strides[axis] > 0, BAD_PARAM);
    }
    REQUIRE(tensor.count() <= INT32_MAX, NOT_SUPPORTED);
    return tensor;
}

DESCRIPTOR(Tensor, Tensor)
DESCRIPTOR(Filter, Tensor)
API cudnnSetTensorNdDescriptor(Tensor *tensor, Type type, int rank, const int *sizes, const int *strides)
{
    return run_call(__func__, EXECUTION_FAILED, [&, name = __func__] {
        judge("Tensor", name, type, rank, sizes, strides);
        *tensor = described(type, rank, sizes, strides);
    });
}
API cudnnSetTensor4dDescriptorEx(Tensor *tensor, Type type, int n, int c, int h, int w, int ns, int cs, int hs, int ws)
{
    return run_call(__func__, EXECUTION_FAILED, [&, name = __func__] {
        judge("Tensor", name, type, n, c, h, w, ns, cs, hs, ws);
        *tensor = described(type, 4, Ints{n, c, h, w}.data(), Ints{ns, cs, hs, ws}.data());
    });
}
API cudnnSetFilterNdDescriptor(Tensor *filter, Type type, int format, int rank, const int *sizes)
{
    return run_call(__func__, EXECUTION_FAILED, [&, name = __func__] {
        judge("Filter", name, type, format, rank, sizes);
        REQUIRE(format == 0, NOT_SUPPORTED);
        *filter = described(type, rank, sizes, nullptr);
    });
}

API cudnnGetTensorNdDescriptor(const Tensor *tensor, int room, Type *type, int *rank, int *sizes, int *strides)
{
    *type = tensor->type, *rank = tensor->sizes.size();
    for (int axis = 0; axis < std::min(room, *rank); axis++)
        sizes[axis] = tensor->sizes[axis], strides[axis] = tensor->strides[axis];
    return 0;
}

API cudnnTransformTensor(Handle *handle, void *alpha, Tensor *x, void *x_data, void *beta, Tensor *y, void *y_data)
{
    return call(__func__, handle, [&] {
        REQUIRE(x->sizes == y->sizes && x->type == y->type, BAD_PARAM);
        y->write(y_data, x->read(x_data), alpha, beta);
    });
}

// The networks here take only a rate of 0, which is CNTK's.
DESCRIPTOR(Dropout, float)
API cudnnDropoutGetStatesSize(Handle *handle, size_t *bytes)
{
    return call(__func__, handle, [&] { *bytes = 1024; });
}
API cudnnSetDropoutDescriptor(float *rate, Handle *handle, float wanted, void *, size_t, uint64_t)
{
    return call(__func__, handle, [&] { *rate = wanted; });
}

// CNTK asks only for the sum of the absolute values, and for the place of the largest.
struct Reduction {
    enum Kind { LARGEST_ABSOLUTE = 4, ABSOLUTE_SUM = 6 } kind;
    bool gives_indices;
};
DESCRIPTOR(ReduceTensor, Reduction)
API cudnnSetReduceTensorDescriptor(Reduction *reduction, Reduction::Kind kind, Type type, int on_nan,
                                   int gives_indices, int index_type)
{
    return run_call(__func__, EXECUTION_FAILED, [&, name = __func__] {
        judge("ReduceTensor", name, kind, type, on_nan, gives_indices, index_type);
        REQUIRE(kind == Reduction::LARGEST_ABSOLUTE || kind == Reduction::ABSOLUTE_SUM, NOT_SUPPORTED);
        *reduction = {kind, bool(gives_indices)};
    });
}
API cudnnGetReductionWorkspaceSize(Handle *handle, Reduction *, Tensor *, Tensor *, size_t *bytes)
{
    return call(__func__, handle, [&] { *bytes = 256; });
}

static void reduce(const Reduction &reduction, unsigned *indices, const Tensor &from, const Values &values,
                   const Tensor &to, Values &results)
{
    REQUIRE(from.sizes.size() == to.sizes.size(), BAD_PARAM);
    REQUIRE(to.count() == 1, NOT_SUPPORTED);
    for (size_t at = 0; at < values.size(); at++)
        if (reduction.kind == Reduction::ABSOLUTE_SUM)
            results[0] += std::abs(values[at]);
        else if (at == 0 || std::abs(values[at]) > results[0]) {
            results[0] = std::abs(values[at]);
            if (reduction.gives_indices) *indices = at;
        }
}

API cudnnReduceTensor(Handle *handle, Reduction *reduction, unsigned *indices, size_t, void *, size_t room, void *alpha,
                      Tensor *from, void *a, void *beta, Tensor *to, void *c)
{
    return call(__func__, handle, [&] {
        REQUIRE(room >= 256, BAD_PARAM);
        Values results(1);
        reduce(*reduction, indices, *from, from->read(a), *to, results);
        to->write(c, results, alpha, beta);
    });
}
