// cuDNN 9's functions for recurrent networks. Its manual promises no layout of the weights, so this one
// is unlike cuDNN 7's on purpose: the last matrix comes first, each bias stands before its matrix, and
// there are gaps.
#include "cudnn_rnn.h"

struct CurrentNetwork : Network {
    int width;
    bool rounds;

    struct Place {
        int bias, matrix, columns;
    };
    std::vector<Place> places; // by layer, direction and gate, in numbers from the start
    int total;

    void lay_out()
    {
        places.resize(layers * directions * 2 * gates());
        total = 0;
        for (int at = places.size() - 1; at >= 0; at--) {
            bool is_for_state = at / gates() % 2, is_first = at < directions * 2 * gates();
            int columns = is_for_state ? hidden : is_first ? width : directions * hidden;
            places[at] = {total + 4, total + 4 + hidden, columns};
            total = places[at].matrix + hidden * columns;
        }
    }

    size_t number_size() const { return type == DOUBLE ? 8 : type == FLOAT ? 4 : 2; }

    // Where each weight is, in the order that Network::run takes them.
    Ints order(size_t bytes, const void *space) const
    {
        REQUIRE(bytes >= total * number_size() && on_device(space) && uintptr_t(space) % 16 == 0, BAD_PARAM);
        Ints matrices, biases;
        for (Place place : places)
            for (int n = 0; n < hidden * place.columns; n++) {
                matrices.push_back(place.matrix + n);
                if (n < hidden) biases.push_back(place.bias + n);
            }
        return matrices.insert(matrices.end(), biases.begin(), biases.end()), matrices;
    }

    Values read(size_t bytes, const void *space) const
    {
        Values values;
        for (int at : order(bytes, space))
            values.push_back(rounds ? as_tf32(Numbers{space, type}[at]) : Numbers{space, type}[at]);
        return values;
    }

    void require_fit(const Packed &x, const Packed &y, const Tensor *state, size_t room, void *reserve, size_t reserved) const
    {
        require_room(*this, x, y, room, reserve, reserved);
        REQUIRE(x.rows.sizes[1] == width && state && state->type == type, BAD_PARAM);
        REQUIRE(state->sizes == Ints({layers * directions, int(x.sequences.size()), hidden}), BAD_PARAM);
    }
};

DESCRIPTOR(RNN, CurrentNetwork)
DESCRIPTOR(RNNData, Packed)

API cudnnSetRNNDescriptor_v8(CurrentNetwork *network, int algorithm, Network::Cell cell, int biases, unsigned is_two_way,
                             int skips_input, Type type, Type computed, Math math, int width, int hidden, int projection,
                             int layers, float *dropout, unsigned flags)
{
    return run_call(__func__, EXECUTION_FAILED, [&, name = __func__] {
        judge("RNN", name, algorithm, cell, biases, is_two_way, skips_input, type, computed, math, width, hidden,
              projection, layers, real_descriptor("Dropout"), flags);
        REQUIRE(algorithm == 0 && biases == 2 && !skips_input && projection == hidden && *dropout == 0, NOT_SUPPORTED);
        *network = {{cell, hidden, layers, 1 + int(is_two_way), type}, width, type == FLOAT && math != FMA_MATH, {}, 0};
        network->lay_out();
    });
}

API cudnnSetRNNDataDescriptor(Packed *batch, Type type, int layout, int longest, int count, int width, int *lengths,
                              void *filling)
{
    return run_call(__func__, EXECUTION_FAILED, [&, name = __func__] {
        judge("RNNData", name, type, layout, longest, count, width, lengths, filling);
        REQUIRE(layout == 1 && lengths[0] == longest, NOT_SUPPORTED);
        *batch = {type, {lengths, lengths + count}, width};
    });
}

API cudnnGetRNNWeightSpaceSize(Handle *handle, CurrentNetwork *network, size_t *bytes)
{
    return call(__func__, handle, [&] { *bytes = network->total * network->number_size(); });
}

API cudnnGetRNNWeightParams(Handle *handle, CurrentNetwork *network, int part, size_t bytes, char *space, int number,
                            Tensor *matrix, char **matrix_at, Tensor *bias, char **bias_at)
{
    return call(__func__, handle, [&] {
        REQUIRE(space && bytes >= network->total * network->number_size() && matrix && bias, BAD_PARAM);
        REQUIRE(part < network->layers * network->directions && number < 2 * network->gates(), BAD_PARAM);
        auto place = network->places[part * 2 * network->gates() + number];
        *matrix = {network->type, {1, network->hidden, place.columns}, {network->hidden * place.columns, place.columns, 1}};
        *bias = {network->type, {1, network->hidden, 1}, {network->hidden, 1, 1}};
        *matrix_at = space + place.matrix * network->number_size();
        *bias_at = space + place.bias * network->number_size();
    });
}

API cudnnGetRNNTempSpaceSizes(Handle *handle, CurrentNetwork *network, int trains, Packed *x, size_t *workspace,
                              size_t *reserve)
{
    return call(__func__, handle, [&] { *workspace = WORKSPACE, *reserve = trains ? reserve_size(*network, *x) : 0; });
}

API cudnnRNNForward(Handle *handle, CurrentNetwork *network, int trains, int *, Packed *x, void *x_data, Packed *y,
                    void *y_data, Tensor *state, void *hx, void *hy, Tensor *, void *cx, void *cy, size_t bytes,
                    void *space, size_t room, void *, size_t reserved, double *reserve)
{
    return call(__func__, handle, [&] {
        REQUIRE(trains && !hx && !cx && !hy && !cy, NOT_SUPPORTED);
        network->require_fit(*x, *y, state, room, reserve, reserved);
        Values weights = network->read(bytes, space), inputs = x->rows.read(x_data);
        std::copy(inputs.begin(), inputs.end(), reserve);
        y->rows.write(y_data, pass(*network, *x, weights, inputs, nullptr), nullptr, nullptr);
    });
}

API cudnnRNNBackwardData_v8(Handle *handle, CurrentNetwork *network, int *, Packed *y, void *, void *dy_data, Packed *x,
                            void *dx_data, Tensor *state, void *hx, void *dhy, void *dhx, Tensor *, void *cx, void *dcy,
                            void *dcx, size_t bytes, void *space, size_t room, void *, size_t reserved, double *reserve)
{
    return call(__func__, handle, [&] {
        REQUIRE(!dhy && !dcy && !hx && !cx && !dhx && !dcx, NOT_SUPPORTED);
        network->require_fit(*x, *y, state, room, reserve, reserved);
        Values weights = network->read(bytes, space), inputs(reserve, reserve + x->rows.count());
        Values gradients = y->rows.read(dy_data);
        pass(*network, *x, weights, inputs, &gradients);
        x->rows.write(dx_data, inputs, nullptr, nullptr);
        std::copy(weights.begin(), weights.end(), reserve + inputs.size());
    });
}

API cudnnRNNBackwardWeights_v8(Handle *handle, CurrentNetwork *network, int overwrites, int *, Packed *x, void *,
                               Tensor *state, void *hx, Packed *y, void *, size_t bytes, void *space, size_t room, void *,
                               size_t reserved, double *reserve)
{
    return call(__func__, handle, [&] {
        REQUIRE(!overwrites && !hx, NOT_SUPPORTED);
        network->require_fit(*x, *y, state, room, reserve, reserved);
        const double *gradient = reserve + x->rows.count();
        for (int at : network->order(bytes, space))
            Numbers{space, network->type}.blend(at, *gradient++, 1);
    });
}
