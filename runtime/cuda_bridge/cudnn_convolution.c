/* cuDNN 7's convolution. */
#include "cudnn_choices.h"
#include <stdint.h>
#include <string.h>

typedef cudnnConvolutionDescriptor_t Convolution;
typedef cudnnConvolutionFwdAlgoPerf_t Timing; /* the backward passes' records have the same fields */
enum { NO_WORKSPACE, FASTEST, WITHIN_LIMIT }; /* cuDNN 7's preferences */
enum { MOST_TIMINGS = 32 };                   /* every algorithm, with each kind of math */

/* Today's default allows TF32, which cuDNN 7's did not. */
STATUS cudnnSetConvolutionMathType(Convolution convolution, cudnnMathType_t math)
{
    cudnnMathType_t plain = wants_tf32() ? CUDNN_DEFAULT_MATH : CUDNN_FMA_MATH;
    return CALL(cudnnSetConvolutionMathType, convolution, math == CUDNN_DEFAULT_MATH ? plain : math);
}

STATUS cudnnSetConvolutionNdDescriptor(Convolution convolution, int rank, const int padding[], const int stride[],
                                       const int dilation[], cudnnConvolutionMode_t mode, Type type)
{
    forget_choices(convolution);
    TRY(CALL(cudnnSetConvolutionNdDescriptor, convolution, rank, padding, stride, dilation, mode, type));
    return cudnnSetConvolutionMathType(convolution, CUDNN_DEFAULT_MATH);
}

UNCHANGED(cudnnSetConvolutionGroupCount, Convolution, int)

/* One of the three passes. Each names its two inputs first, and its output last. */
typedef struct {
    enum Kind { Forward, BackwardData, BackwardFilter } kind;
    Handle handle;
    Convolution convolution;
    void *shapes[3], *data[3];
    Tensor whole, part; /* see widen() */
    void *whole_data;
} Pass;
static const int X_AT[] = {0, 2, 0}, FILTER_AT[] = {1, 0, 2}, Y_AT[] = {2, 1, 1};
static const int ALGORITHMS[] = {CUDNN_CONVOLUTION_FWD_ALGO_COUNT, CUDNN_CONVOLUTION_BWD_DATA_ALGO_COUNT,
                                 CUDNN_CONVOLUTION_BWD_FILTER_ALGO_COUNT};

/* Calls the function whose name has the pass's kind between these two parts. */
#define FOR_PASS(pass, Before, After, ...)                                          \
    ((pass)->kind == Forward        ? CALL(Before##Forward##After, __VA_ARGS__)     \
     : (pass)->kind == BackwardData ? CALL(Before##BackwardData##After, __VA_ARGS__) \
                                    : CALL(Before##BackwardFilter##After, __VA_ARGS__))
#define SHAPES(pass) (pass)->shapes[0], (pass)->shapes[1], (pass)->convolution, (pass)->shapes[2]
#define INPUTS(pass) (pass)->shapes[0], (pass)->data[0], (pass)->shapes[1], (pass)->data[1], (pass)->convolution

/* Memory that is kept from call to call, since cudaMalloc and cudaFree each wait for the card. */
typedef struct {
    void *start;
    size_t size;
    int device;
} Lent;
static _Thread_local Lent lent_result, lent_workspace;

static bool lend(Lent *lent, size_t size, void **start)
{
    int device = -1;
    if (cudaGetDevice(&device) || device != lent->device || size > lent->size) {
        cudaFree(lent->start);
        *lent = (Lent){NULL, 0, device};
        if (cudaMalloc(&lent->start, size))
            return false;
        lent->size = size;
    }
    return *start = lent->start, true;
}

/* To pad one side more than the other, CNTK pads both alike and asks for a smaller result, which
 * cuDNN 9 does not promise to take. The pass then gets the whole result, of which CNTK's is a part. */
static STATUS widen(Pass *pass, bool needs_data)
{
    Type type;
    int rank, sizes[CUDNN_DIM_MAX], whole[CUDNN_DIM_MAX], strides[CUDNN_DIM_MAX], y = Y_AT[pass->kind];
    TRY(cudnnGetTensorNdDescriptor(pass->shapes[y], CUDNN_DIM_MAX, &type, &rank, sizes, strides));
    TRY(CALL(cudnnGetConvolutionNdForwardOutputDim, pass->convolution, pass->shapes[X_AT[pass->kind]],
             pass->shapes[FILTER_AT[pass->kind]], rank, whole));
    if (!memcmp(sizes, whole, rank * sizeof(int)))
        return CUDNN_STATUS_SUCCESS;
    size_t count = 1;
    for (int axis = rank - 1; axis >= 0; count *= whole[axis--]) {
        if (sizes[axis] > whole[axis])
            return CUDNN_STATUS_NOT_SUPPORTED_SHAPE;
        strides[axis] = count;
    }
    TRY(cudnnCreateTensorDescriptor(&pass->whole));
    TRY(cudnnCreateTensorDescriptor(&pass->part));
    TRY(cudnnSetTensorNdDescriptor(pass->whole, type, rank, whole, strides));
    TRY(cudnnSetTensorNdDescriptor(pass->part, type, rank, sizes, strides));
    size_t bytes = count * number_size(type);
    if (needs_data && (!lend(&lent_result, bytes, &pass->whole_data) || cudaMemset(pass->whole_data, 0, bytes)))
        return CUDNN_STATUS_INTERNAL_ERROR_DEVICE_ALLOCATION_FAILED;
    pass->shapes[y] = pass->whole;
    pass->data[y] = pass->whole_data;
    return CUDNN_STATUS_SUCCESS;
}

static void finish(Pass *pass)
{
    if (pass->whole)
        cudnnDestroyTensorDescriptor(pass->whole);
    if (pass->part)
        cudnnDestroyTensorDescriptor(pass->part);
}

static STATUS workspace_of(const Pass *pass, int algorithm, size_t *bytes)
{
    if (algorithm >= ALGORITHMS[pass->kind]) /* CNTK asks about the numbers 0 to 9 */
        return CUDNN_STATUS_BAD_PARAM;
    return FOR_PASS(pass, cudnnGetConvolution, WorkspaceSize, pass->handle, SHAPES(pass), algorithm, bytes);
}

/* cuDNN 9 lists each algorithm with several kinds of math, and those that failed too, while CNTK
 * takes the first entry as it comes. This keeps what runs within the limit with the descriptor's own
 * math, and puts first what was timed with that math. Returns how many it kept. */
static int keep_usable(const Pass *pass, const Timing *listed, int count, size_t limit, Timing *kept, int room)
{
    cudnnMathType_t math;
    if (CALL(cudnnGetConvolutionMathType, pass->convolution, &math))
        return 0;
    int total = 0;
    unsigned seen = 0;
    for (int takes_any_math = 0; takes_any_math <= 1; takes_any_math++)
        for (int at = 0; at < count && total < room; at++) {
            Timing timing = listed[at];
            if (timing.status || seen & 1u << timing.algo || (timing.mathType != math && !takes_any_math))
                continue;
            seen |= 1u << timing.algo;
            timing.mathType = math;
            if (!workspace_of(pass, timing.algo, &timing.memory) && timing.memory <= limit)
                kept[total++] = timing;
        }
    return total;
}

/* Takes the best of cuDNN's guesses that is within the limit, or else the least hungry of all. */
static STATUS guess(const Pass *pass, size_t limit, int *chosen)
{
    Timing guesses[MOST_TIMINGS], best;
    int count = 0;
    TRY(FOR_PASS(pass, cudnnGetConvolution, Algorithm_v7, pass->handle, SHAPES(pass), MOST_TIMINGS, &count,
                 (void *)guesses));
    if (keep_usable(pass, guesses, count, limit, &best, 1))
        return *chosen = best.algo, CUDNN_STATUS_SUCCESS;
    size_t least = SIZE_MAX, bytes = 0;
    for (int algorithm = 0; algorithm < ALGORITHMS[pass->kind]; algorithm++)
        if (!workspace_of(pass, algorithm, &bytes) && bytes < least)
            least = bytes, *chosen = algorithm;
    return least == SIZE_MAX ? CUDNN_STATUS_NOT_SUPPORTED : CUDNN_STATUS_SUCCESS;
}

static STATUS choose(const Pass *pass, size_t limit, int *chosen)
{
    Question question = {pass->convolution, limit, pass->kind};
    Type type;
    int rank, strides[CUDNN_DIM_MAX];
    TRY(cudnnGetTensorNdDescriptor(pass->shapes[X_AT[pass->kind]], CUDNN_DIM_MAX, &type, &rank, question.sizes, strides));
    TRY(CALL(cudnnGetConvolutionMathType, pass->convolution, &question.math));
    if (!recall_choice(&question, chosen)) {
        TRY(guess(pass, limit, chosen));
        remember_choice(&question, *chosen);
    }
    return CUDNN_STATUS_SUCCESS;
}

static STATUS find(const Pass *pass, int wanted, int *count, Timing *timings, void *workspace, size_t room)
{
    Timing tried[MOST_TIMINGS];
    TRY(FOR_PASS(pass, cudnnFindConvolution, AlgorithmEx, pass->handle, INPUTS(pass), pass->shapes[2], pass->data[2],
                 MOST_TIMINGS, count, (void *)tried, workspace, room));
    *count = keep_usable(pass, tried, *count, room, timings, wanted);
    return *count ? CUDNN_STATUS_SUCCESS : CUDNN_STATUS_NOT_SUPPORTED;
}

/* cuDNN 7 always had an algorithm that needs no workspace, and CNTK counts on it. Where cuDNN 9 has
 * none, this lends the memory. */
static STATUS run(const Pass *pass, const void *alpha, int algorithm, void *workspace, size_t room, const void *beta)
{
    STATUS status = FOR_PASS(pass, cudnnConvolution, , pass->handle, alpha, INPUTS(pass), algorithm, workspace, room,
                             beta, pass->shapes[2], pass->data[2]);
    size_t needed = 0;
    if (!status || workspace_of(pass, algorithm, &needed) || needed <= room || !lend(&lent_workspace, needed, &workspace))
        return status;
    return run(pass, alpha, algorithm, workspace, needed, beta);
}

static STATUS convolve(Pass *pass, const void *alpha, int algorithm, void *workspace, size_t room, const void *beta)
{
    static const double zero = 0; /* and so is the float in its first half */
    Tensor y = pass->shapes[Y_AT[pass->kind]];
    void *y_data = pass->data[Y_AT[pass->kind]];
    TRY(widen(pass, true));
    if (!pass->whole)
        return run(pass, alpha, algorithm, workspace, room, beta);
    /* CNTK's alpha is always 1, so it can be applied twice. */
    if (pass->kind != Forward) {
        TRY(CALL(cudnnTransformTensor, pass->handle, alpha, y, y_data, &zero, pass->part, pass->whole_data));
        return run(pass, alpha, algorithm, workspace, room, beta);
    }
    TRY(run(pass, alpha, algorithm, workspace, room, &zero));
    return CALL(cudnnTransformTensor, pass->handle, alpha, pass->part, pass->whole_data, beta, y, y_data);
}

/* cuDNN 7's own four functions for each pass. */
#define NEW_PASS(kind, ...) \
    __attribute__((cleanup(finish))) Pass pass = {kind, handle, convolution, {first, second, output}, {__VA_ARGS__}}
#define DATA (void *)first_data, (void *)second_data, output_data
#define FUNCTIONS(Kind, Number, First, Second, Output)                                                              \
    _Static_assert(sizeof(Number##Perf_t) == 48, "CNTK has room for timings of cuDNN 7's size");                    \
    STATUS cudnnGetConvolution##Kind##WorkspaceSize(Handle handle, First first, Second second,                      \
                                                    Convolution convolution, Output output,                         \
                                                    Number##_t algorithm, size_t *bytes)                            \
    {                                                                                                               \
        NEW_PASS(Kind, NULL);                                                                                       \
        TRY(widen(&pass, false));                                                                                   \
        return workspace_of(&pass, algorithm, bytes);                                                               \
    }                                                                                                               \
    STATUS cudnnGetConvolution##Kind##Algorithm(Handle handle, First first, Second second, Convolution convolution, \
                                                Output output, int preference, size_t limit, int *chosen)           \
    {                                                                                                               \
        NEW_PASS(Kind, NULL);                                                                                       \
        TRY(widen(&pass, false));                                                                                   \
        return choose(&pass, preference == NO_WORKSPACE ? 0 : preference == FASTEST ? SIZE_MAX : limit, chosen);    \
    }                                                                                                               \
    STATUS cudnnFindConvolution##Kind##AlgorithmEx(Handle handle, First first, const void *first_data,              \
                                                   Second second, const void *second_data, Convolution convolution, \
                                                   Output output, void *output_data, int wanted, int *count,        \
                                                   Number##Perf_t *timings, void *workspace, size_t room)           \
    {                                                                                                               \
        NEW_PASS(Kind, DATA);                                                                                       \
        TRY(widen(&pass, true));                                                                                    \
        return find(&pass, wanted, count, (Timing *)timings, workspace, room);                                      \
    }                                                                                                               \
    STATUS cudnnConvolution##Kind(Handle handle, const void *alpha, First first, const void *first_data,            \
                                  Second second, const void *second_data, Convolution convolution,                  \
                                  Number##_t algorithm, void *workspace, size_t room, const void *beta,             \
                                  Output output, void *output_data)                                                 \
    {                                                                                                               \
        NEW_PASS(Kind, DATA);                                                                                       \
        return convolve(&pass, alpha, algorithm, workspace, room, beta);                                            \
    }
FUNCTIONS(Forward, cudnnConvolutionFwdAlgo, Tensor, Filter, Tensor)
FUNCTIONS(BackwardData, cudnnConvolutionBwdDataAlgo, Filter, Tensor, Tensor)
FUNCTIONS(BackwardFilter, cudnnConvolutionBwdFilterAlgo, Tensor, Tensor, Filter)
