/* cuDNN 7's recurrent networks.
 *
 * A saved model holds the weights as cuDNN 7 laid them out: for each layer and direction, the matrix
 * of each gate for the input and then for the state; and after all matrices, the biases in the same
 * order. cuDNN 9 promises no layout, but says where it wants each piece. */
#include "cudnn_bridge.h"
#include <stdint.h>
#include <stdlib.h>

typedef struct {
    size_t saved, current, bytes; /* its offset in either layout, and its size */
} Piece;

/* CNTK gets this in place of a descriptor. */
typedef struct {
    cudnnRNNDescriptor_t current;
    int hidden, layers, directions;
    cudnnRNNMode_t cell;
    cudnnRNNInputMode_t input_mode;
    cudnnDropoutDescriptor_t dropout;
    Type type;

    /* These follow from the width of the input, which only a later call tells. */
    int width, piece_count;
    Piece *pieces;
    size_t space;
    char *weights, *gradients; /* in cuDNN 9's layout, on the card, where that differs */

    /* The batch of the present call. */
    cudnnRNNDataDescriptor_t x, y;
    Tensor state;
} Network;

static int gate_count(const Network *network)
{
    return network->cell == CUDNN_LSTM ? 4 : network->cell == CUDNN_GRU ? 3 : 1;
}

static size_t saved_size(const Network *network, size_t width)
{
    size_t hidden = network->hidden, layers = network->layers;
    size_t columns = width + (layers - 1) * network->directions * hidden + layers * (hidden + 2);
    return network->directions * gate_count(network) * hidden * columns * number_size(network->type);
}

static void forget_layout(Network *network)
{
    free(network->pieces);
    cudaFree(network->weights);
    cudaFree(network->gradients);
    network->pieces = NULL;
    network->weights = network->gradients = NULL;
    network->width = network->piece_count = 0;
}

STATUS cudnnCreateRNNDescriptor(cudnnRNNDescriptor_t *descriptor)
{
    Network *network = calloc(1, sizeof *network);
    *descriptor = (cudnnRNNDescriptor_t)network;
    TRY(CALL(cudnnCreateRNNDescriptor, &network->current));
    TRY(CALL(cudnnCreateRNNDataDescriptor, &network->x));
    TRY(CALL(cudnnCreateRNNDataDescriptor, &network->y));
    return cudnnCreateTensorDescriptor(&network->state);
}

STATUS cudnnDestroyRNNDescriptor(cudnnRNNDescriptor_t descriptor)
{
    Network *network = (Network *)descriptor;
    forget_layout(network);
    CALL(cudnnDestroyRNNDescriptor, network->current);
    CALL(cudnnDestroyRNNDataDescriptor, network->x);
    CALL(cudnnDestroyRNNDataDescriptor, network->y);
    cudnnDestroyTensorDescriptor(network->state);
    free(network);
    return CUDNN_STATUS_SUCCESS;
}

STATUS cudnnSetRNNDescriptor_v5(Network *network, int hidden, int layers, cudnnDropoutDescriptor_t dropout,
                                cudnnRNNInputMode_t input_mode, cudnnDirectionMode_t direction, cudnnRNNMode_t cell,
                                Type type)
{
    forget_layout(network);
    network->hidden = hidden;
    network->layers = layers;
    network->directions = direction == CUDNN_BIDIRECTIONAL ? 2 : 1;
    network->dropout = dropout;
    network->input_mode = input_mode;
    network->cell = cell;
    network->type = type;
    return CUDNN_STATUS_SUCCESS;
}

/* Reads the descriptor of one step: how many sequences reach it, and how wide each is. */
static STATUS read_step(Tensor step, int *sequences, int *width)
{
    Type type;
    int rank, sizes[3], strides[3];
    TRY(cudnnGetTensorNdDescriptor(step, 3, &type, &rank, sizes, strides));
    *sequences = sizes[0];
    *width = sizes[1] * sizes[2];
    return CUDNN_STATUS_SUCCESS;
}

STATUS cudnnGetRNNParamsSize(Handle handle, Network *network, Tensor step, size_t *bytes, Type type)
{
    int sequences, width;
    TRY(read_step(step, &sequences, &width));
    *bytes = saved_size(network, width);
    return CUDNN_STATUS_SUCCESS;
}

/* Pieces that follow each other in both layouts become one. */
static void add_piece(Network *network, Piece piece)
{
    Piece *last = network->piece_count ? &network->pieces[network->piece_count - 1] : NULL;
    if (last && last->current + last->bytes == piece.current)
        last->bytes += piece.bytes;
    else
        network->pieces[network->piece_count++] = piece;
}

static STATUS find_pieces(Handle handle, Network *network, int width)
{
    int gates = gate_count(network), parts = network->layers * network->directions;
    size_t saved = 0, bias_bytes = network->hidden * number_size(network->type);
    network->pieces = calloc(parts * 4 * gates, sizeof(Piece));
    for (int is_bias = 0; is_bias <= 1; is_bias++)
        for (int part = 0; part < parts; part++)
            for (int matrix = 0; matrix < 2 * gates; matrix++) {
                void *places[2];
                Tensor unread = network->state;
                TRY(CALL(cudnnGetRNNWeightParams, handle, network->current, part, network->space, network->weights,
                         matrix, unread, &places[0], unread, &places[1]));
                int inputs = part < network->directions ? width : network->directions * network->hidden;
                size_t bytes = bias_bytes * (is_bias ? 1 : matrix < gates ? inputs : network->hidden);
                add_piece(network, (Piece){saved, (char *)places[is_bias] - network->weights, bytes});
                saved += bytes;
            }
    return CUDNN_STATUS_SUCCESS;
}

static STATUS describe_network(Handle handle, Network *network, int width)
{
    bool is_half = network->type == CUDNN_DATA_HALF;
    cudnnMathType_t math = is_half                              ? CUDNN_TENSOR_OP_MATH
                           : network->type == CUDNN_DATA_DOUBLE ? CUDNN_DEFAULT_MATH
                           : wants_tf32()                       ? CUDNN_DEFAULT_MATH
                                                                : CUDNN_FMA_MATH;
    forget_layout(network);
    TRY(CALL(cudnnSetRNNDescriptor_v8, network->current, CUDNN_RNN_ALGO_STANDARD, network->cell, CUDNN_RNN_DOUBLE_BIAS,
             network->directions == 2 ? CUDNN_BIDIRECTIONAL : CUDNN_UNIDIRECTIONAL, network->input_mode, network->type,
             is_half ? CUDNN_DATA_FLOAT : network->type, math, width, network->hidden, network->hidden,
             network->layers, network->dropout, CUDNN_RNN_PADDED_IO_DISABLED));
    TRY(CALL(cudnnGetRNNWeightSpaceSize, handle, network->current, &network->space));
    if (cudaMalloc((void **)&network->weights, network->space) || cudaMemset(network->weights, 0, network->space))
        return CUDNN_STATUS_INTERNAL_ERROR_DEVICE_ALLOCATION_FAILED;
    TRY(find_pieces(handle, network, width));
    network->width = width;
    return CUDNN_STATUS_SUCCESS;
}

/* cuDNN 7 took the number of sequences at each step. cuDNN 9 takes the length of each sequence. */
static STATUS describe_batch(Handle handle, Network *network, int steps, const Tensor *xs)
{
    if (steps > 65535)
        return TOO_MANY_STEPS;
    int batch, width, alive = 0;
    TRY(read_step(xs[0], &batch, &width));
    if (width != network->width)
        TRY(describe_network(handle, network, width));
    int *lengths = malloc(batch * sizeof *lengths);
    STATUS status = CUDNN_STATUS_SUCCESS;
    for (int step = steps - 1, sequences = 0; step >= 0 && !status; step--)
        for (status = read_step(xs[step], &sequences, &width); alive < sequences && alive < batch; alive++)
            lengths[alive] = step + 1;
    for (int is_output = 0; is_output <= 1 && !status; is_output++)
        status = CALL(cudnnSetRNNDataDescriptor, is_output ? network->y : network->x, network->type,
                      CUDNN_RNN_DATA_LAYOUT_SEQ_MAJOR_PACKED, steps, batch,
                      is_output ? network->directions * network->hidden : width, lengths, NULL);
    free(lengths);
    int sizes[] = {network->layers * network->directions, batch, network->hidden};
    int strides[] = {batch * network->hidden, network->hidden, 1};
    return status ? status : cudnnSetTensorNdDescriptor(network->state, network->type, 3, sizes, strides);
}

STATUS cudnnGetRNNWorkspaceSize(Handle handle, Network *network, int steps, const Tensor *xs, size_t *bytes)
{
    size_t reserve;
    TRY(describe_batch(handle, network, steps, xs));
    return CALL(cudnnGetRNNTempSpaceSizes, handle, network->current, CUDNN_FWD_MODE_TRAINING, network->x, bytes,
                &reserve);
}

STATUS cudnnGetRNNTrainingReserveSize(Handle handle, Network *network, int steps, const Tensor *xs, size_t *bytes)
{
    size_t workspace;
    TRY(describe_batch(handle, network, steps, xs));
    return CALL(cudnnGetRNNTempSpaceSizes, handle, network->current, CUDNN_FWD_MODE_TRAINING, network->x, &workspace,
                bytes);
}

static bool can_use_as_saved(const Network *network, const void *saved)
{
    return network->piece_count == 1 && network->pieces[0].bytes == network->space && (uintptr_t)saved % 16 == 0;
}

static STATUS copy_pieces(Handle handle, const Network *network, char *saved, char *current, bool to_saved)
{
    cudaStream_t stream;
    TRY(CALL(cudnnGetStream, handle, &stream));
    for (const Piece *piece = network->pieces; piece < network->pieces + network->piece_count; piece++) {
        char *places[] = {current + piece->current, saved + piece->saved};
        if (cudaMemcpyAsync(places[to_saved], places[!to_saved], piece->bytes, cudaMemcpyDeviceToDevice, stream))
            return CUDNN_STATUS_EXECUTION_FAILED_CUDART;
    }
    return CUDNN_STATUS_SUCCESS;
}

/* Points the weights at a copy in cuDNN 9's layout, unless they are in that already. */
static STATUS lay_out(Handle handle, const Network *network, void **weights)
{
    if (can_use_as_saved(network, *weights))
        return CUDNN_STATUS_SUCCESS;
    TRY(copy_pieces(handle, network, *weights, network->weights, false));
    *weights = network->weights;
    return CUDNN_STATUS_SUCCESS;
}

/* CNTK gives no initial state and asks for no final one, and so passes NULL for each. */
#define STATE(name) Tensor name##_shape, void *name

STATUS cudnnRNNForwardTraining(Handle handle, Network *network, int steps, const Tensor *xs, void *x, STATE(hx),
                               STATE(cx), Filter filter, void *weights, const Tensor *ys, void *y, STATE(hy),
                               STATE(cy), void *workspace, size_t room, void *reserve, size_t reserved)
{
    TRY(describe_batch(handle, network, steps, xs));
    TRY(lay_out(handle, network, &weights));
    return CALL(cudnnRNNForward, handle, network->current, CUDNN_FWD_MODE_TRAINING, NULL, network->x, x, network->y, y,
                network->state, hx, hy, network->state, cx, cy, network->space, weights, room, workspace, reserved,
                reserve);
}

STATUS cudnnRNNBackwardData(Handle handle, Network *network, int steps, const Tensor *ys, void *y, const Tensor *dys,
                            void *dy, STATE(dhy), STATE(dcy), Filter filter, void *weights, STATE(hx), STATE(cx),
                            const Tensor *dxs, void *dx, STATE(dhx), STATE(dcx), void *workspace, size_t room,
                            void *reserve, size_t reserved)
{
    TRY(describe_batch(handle, network, steps, dxs));
    TRY(lay_out(handle, network, &weights));
    return CALL(cudnnRNNBackwardData_v8, handle, network->current, NULL, network->y, y, dy, network->x, dx,
                network->state, hx, dhy, dhx, network->state, cx, dcy, dcx, network->space, weights, room, workspace,
                reserved, reserve);
}

/* It adds to the gradients that are there. */
STATUS cudnnRNNBackwardWeights(Handle handle, Network *network, int steps, const Tensor *xs, void *x, STATE(hx),
                               const Tensor *ys, void *y, void *workspace, size_t room, Filter filter, void *saved,
                               void *reserve, size_t reserved)
{
    TRY(describe_batch(handle, network, steps, xs));
    bool is_copied = !can_use_as_saved(network, saved);
    if (is_copied && !network->gradients && cudaMalloc((void **)&network->gradients, network->space))
        return CUDNN_STATUS_INTERNAL_ERROR_DEVICE_ALLOCATION_FAILED;
    if (is_copied)
        TRY(copy_pieces(handle, network, saved, network->gradients, false));
    TRY(CALL(cudnnRNNBackwardWeights_v8, handle, network->current, CUDNN_WGRAD_MODE_ADD, NULL, network->x, x,
             network->state, hx, network->y, y, network->space, is_copied ? network->gradients : saved, room,
             workspace, reserved, reserve));
    return is_copied ? copy_pieces(handle, network, saved, network->gradients, true) : CUDNN_STATUS_SUCCESS;
}
