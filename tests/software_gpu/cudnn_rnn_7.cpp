// cuDNN 7's functions for recurrent networks.
#include "cudnn_rnn.h"

// Each step has a descriptor, which says how many sequences reach it.
static Packed packed(int steps, Tensor *const *each)
{
    REQUIRE(steps > 0 && each[0]->sizes.size() == 3, BAD_PARAM);
    int width = each[0]->sizes[1];
    Ints lengths(each[0]->sizes[0]);
    for (int step = 0; step < steps; step++) {
        REQUIRE(each[step]->sizes[1] == width && each[step]->sizes[2] == 1 && each[step]->strides[0] == width &&
                    each[step]->strides[1] == 1,
                BAD_PARAM);
        REQUIRE(step == 0 || each[step]->sizes[0] <= each[step - 1]->sizes[0], BAD_PARAM);
        std::fill_n(lengths.begin(), each[step]->sizes[0], step + 1);
    }
    return {each[0]->type, lengths, width};
}

DESCRIPTOR(RNN, Network)
API cudnnSetRNNDescriptor_v5(Network *network, int hidden, int layers, float *dropout, int skips_input,
                             unsigned is_two_way, Network::Cell cell, Type type)
{
    return run_call(__func__, EXECUTION_FAILED, [&] {
        REQUIRE(hidden > 0 && layers > 0 && dropout && is_two_way <= 1 && unsigned(cell) <= 3, BAD_PARAM);
        REQUIRE(*dropout == 0 && !skips_input, NOT_SUPPORTED); // CNTK uses neither
        *network = {cell, hidden, layers, 1 + int(is_two_way), type};
    });
}
API cudnnGetRNNParamsSize(Handle *handle, Network *network, Tensor *x, size_t *bytes, Type type)
{
    return call(__func__, handle, [&] {
        REQUIRE(type == network->type, BAD_PARAM);
        *bytes = size_t(network->weights(packed(1, &x).rows.sizes[1])) * (type == DOUBLE ? 8 : type == FLOAT ? 4 : 2);
    });
}
API cudnnGetRNNWorkspaceSize(Handle *handle, Network *, int steps, Tensor **x, size_t *bytes)
{
    return call(__func__, handle, [&] {
        packed(steps, x);
        *bytes = WORKSPACE;
    });
}
API cudnnGetRNNTrainingReserveSize(Handle *handle, Network *network, int steps, Tensor **x, size_t *bytes)
{
    return call(__func__, handle, [&] { *bytes = reserve_size(*network, packed(steps, x)); });
}

// CNTK gives no initial state, and asks for no final one.
#define STATE(name) Tensor *, void *name

API cudnnRNNForwardTraining(Handle *handle, Network *network, int steps, Tensor **xs, void *x_data, STATE(hx),
                            STATE(cx), Tensor *w, void *w_data, Tensor **ys, void *y_data, STATE(hy), STATE(cy), void *,
                            size_t workspace, double *reserve, size_t reserved)
{
    return call(__func__, handle, [&] {
        REQUIRE(!hx && !cx && !hy && !cy, NOT_SUPPORTED);
        Packed x = packed(steps, xs), y = packed(steps, ys);
        require_room(*network, x, y, workspace, reserve, reserved);
        Values weights = w->read(w_data), inputs = x.rows.read(x_data);
        std::copy(inputs.begin(), inputs.end(), reserve);
        y.rows.write(y_data, pass(*network, x, weights, inputs, nullptr), nullptr, nullptr);
    });
}

API cudnnRNNBackwardData(Handle *handle, Network *network, int steps, Tensor **, void *, Tensor **dys, void *dy_data,
                         STATE(dhy), STATE(dcy), Tensor *w, void *w_data, STATE(hx), STATE(cx), Tensor **dxs,
                         void *dx_data, STATE(dhx), STATE(dcx), void *, size_t workspace, double *reserve,
                         size_t reserved)
{
    return call(__func__, handle, [&] {
        REQUIRE(!dhy && !dcy && !hx && !cx && !dhx && !dcx, NOT_SUPPORTED);
        Packed x = packed(steps, dxs), y = packed(steps, dys);
        require_room(*network, x, y, workspace, reserve, reserved);
        Values weights = w->read(w_data), inputs(reserve, reserve + x.rows.count()), gradients = y.rows.read(dy_data);
        pass(*network, x, weights, inputs, &gradients);
        x.rows.write(dx_data, inputs, nullptr, nullptr);
        std::copy(weights.begin(), weights.end(), reserve + inputs.size());
    });
}

// It adds to the gradients that are there.
API cudnnRNNBackwardWeights(Handle *handle, Network *network, int steps, Tensor **xs, void *, STATE(hx), Tensor **ys,
                            void *, void *, size_t workspace, Tensor *dw, void *dw_data, double *reserve,
                            size_t reserved)
{
    return call(__func__, handle, [&] {
        REQUIRE(!hx, NOT_SUPPORTED);
        Packed x = packed(steps, xs);
        require_room(*network, x, packed(steps, ys), workspace, reserve, reserved);
        Values sums = dw->read(dw_data);
        REQUIRE(int(sums.size()) == network->weights(x.rows.sizes[1]), BAD_PARAM);
        for (size_t n = 0; n < sums.size(); n++)
            sums[n] += reserve[x.rows.count() + n];
        dw->write(dw_data, sums, nullptr, nullptr);
    });
}
