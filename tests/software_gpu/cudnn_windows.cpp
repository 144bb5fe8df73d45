// cuDNN's convolution and pooling, which both slide a window over an image.
#include "cudnn.h"

struct Window {
    Ints sizes, padding, stride, dilation;
    bool is_flipped = false;

    // For each place of the output: the places of the window that fall inside the input, each with the input's place.
    std::vector<std::vector<std::pair<int, int>>> taps(const Ints &input, const Ints &output) const
    {
        std::vector<std::vector<std::pair<int, int>>> found;
        for_each_index(output, [&](const Ints &out) {
            auto &inside = found.emplace_back();
            int tap = 0;
            for_each_index(sizes, [&](const Ints &within) {
                int at = 0;
                bool fits = true;
                for (size_t axis = 0; axis < sizes.size(); axis++) {
                    int step = is_flipped ? sizes[axis] - 1 - within[axis] : within[axis];
                    int along = out[axis] * stride[axis] - padding[axis] + step * dilation[axis];
                    fits &= along >= 0 && along < input[axis];
                    at = at * input[axis] + along;
                }
                if (fits) inside.emplace_back(tap, at);
                tap++;
            });
        });
        return found;
    }
};

static Window window_of(int rank, const int *sizes, const int *padding, const int *stride, const int *dilation)
{
    REQUIRE(rank > 0, BAD_PARAM);
    REQUIRE(rank <= 6, NOT_SUPPORTED);
    auto list = [&](const int *given) { return given ? Ints(given, given + rank) : Ints(rank, 1); };
    Window window{list(sizes), list(padding), list(stride), list(dilation)};
    for (int axis = 0; axis < rank; axis++)
        REQUIRE(window.sizes[axis] > 0 && padding[axis] >= 0 && stride[axis] > 0 && window.dilation[axis] > 0,
                BAD_PARAM);
    return window;
}

// Convolution. Algorithm 0 needs no workspace. Algorithm 1 needs some, and is called the faster.
// cuDNN 9 also has algorithm 2, the fastest, which works only where it may round to TF32. And there,
// the gradient of a float16 filter always needs a workspace.

struct Convolution {
    Window window;
    int groups = 1;
    Math math = DEFAULT_MATH;
};
enum Pass { FORWARD, DATA, FILTER };
static const size_t WORKSPACE = 4096;

DESCRIPTOR(Convolution, Convolution)
API cudnnSetConvolutionNdDescriptor(Convolution *convolution, int rank, int *padding, int *stride, int *dilation,
                                    unsigned mode, Type type)
{
    return run_call(__func__, EXECUTION_FAILED, [&, name = __func__] {
        judge("Convolution", name, rank, padding, stride, dilation, mode, type);
        REQUIRE(mode <= 1, BAD_PARAM);
        convolution->window = window_of(rank, nullptr, padding, stride, dilation);
        convolution->window.is_flipped = mode == 0;
    });
}
API cudnnSetConvolutionGroupCount(Convolution *convolution, int groups)
{
    return run_call(__func__, EXECUTION_FAILED, [&, name = __func__] {
        judge("Convolution", name, groups);
        REQUIRE(groups > 0, BAD_PARAM);
        convolution->groups = groups;
    });
}
API cudnnSetConvolutionMathType(Convolution *convolution, Math math)
{
    return run_call(__func__, EXECUTION_FAILED, [&, name = __func__] {
        judge("Convolution", name, math);
        REQUIRE(unsigned(math) <= (IS_CURRENT ? FMA_MATH : CONVERTING_MATH), BAD_PARAM);
        convolution->math = math;
    });
}
API cudnnGetConvolutionMathType(Convolution *convolution, Math *math) { return *math = convolution->math, 0; }

API cudnnGetConvolutionNdForwardOutputDim(const Convolution *convolution, const Tensor *x, const Tensor *w, size_t rank,
                                          int *sizes)
{
    const Window &window = convolution->window;
    if (x->sizes.size() != rank || w->sizes.size() != rank || window.stride.size() + 2 != rank) return BAD_PARAM;
    sizes[0] = x->sizes[0], sizes[1] = w->sizes[0];
    for (size_t axis = 0; axis + 2 < rank; axis++) {
        int span = (w->sizes[axis + 2] - 1) * window.dilation[axis] + 1;
        sizes[axis + 2] = 1 + (x->sizes[axis + 2] + 2 * window.padding[axis] - span) / window.stride[axis];
    }
    return 0;
}

struct Problem {
    Pass pass;
    const Convolution &convolution;
    const Tensor &x, &w, &y;

    bool rounds() const { return IS_CURRENT && x.type == FLOAT && convolution.math != FMA_MATH; }

    size_t workspace(unsigned algorithm) const
    {
        const Window &window = convolution.window;
        size_t rank = window.stride.size() + 2;
        REQUIRE(x.sizes.size() == rank && w.sizes.size() == rank && y.sizes.size() == rank, BAD_PARAM);
        REQUIRE(x.type == w.type && x.type == y.type && x.sizes[0] == y.sizes[0], BAD_PARAM);
        REQUIRE(x.sizes[1] == w.sizes[1] * convolution.groups && y.sizes[1] == w.sizes[0] &&
                    w.sizes[0] % convolution.groups == 0,
                BAD_PARAM);
        REQUIRE(rank == 4 || rank == 5, NOT_SUPPORTED);
        // cuDNN 7 takes a smaller output: that is how CNTK pads one side more than the other.
        Ints expected(rank);
        cudnnGetConvolutionNdForwardOutputDim(&convolution, &x, &w, rank, expected.data());
        REQUIRE(!IS_CURRENT || y.sizes == expected, NOT_SUPPORTED);
        for (size_t axis = 0; axis + 2 < rank; axis++) {
            int reach =
                (y.sizes[axis + 2] - 1) * window.stride[axis] + (w.sizes[axis + 2] - 1) * window.dilation[axis] + 1;
            REQUIRE(reach <= x.sizes[axis + 2] + 2 * window.padding[axis], BAD_PARAM);
        }
        REQUIRE(!IS_CURRENT || algorithm < (pass == FORWARD ? 8 : pass == DATA ? 6 : 7), BAD_PARAM);
        if (algorithm > 1u + rounds()) // CNTK tries each number, so this is no news
            throw Refusal{algorithm < 6 ? NOT_SUPPORTED : BAD_PARAM, ""};
        return (algorithm + (IS_CURRENT && pass == FILTER && x.type == HALF)) * WORKSPACE;
    }

    void run(void *x_data, void *w_data, void *y_data, unsigned algorithm, void *space, size_t room,
             void *alpha, void *beta) const
    {
        if (room < workspace(algorithm)) throw Refusal{BAD_PARAM, IS_CURRENT ? "" : "a larger workspace"};
        REQUIRE(!workspace(algorithm) || on_device(space), BAD_PARAM);
        Values xs = pass == DATA ? Values(x.count()) : x.read(x_data),
               ws = pass == FILTER ? Values(w.count()) : w.read(w_data);
        Values ys = pass == FORWARD ? Values(y.count()) : y.read(y_data);
        for (Values *values : {&xs, &ws, &ys})
            for (double &value : *values)
                value = rounds() ? as_tf32(value) : value;
        Window window = convolution.window;
        window.sizes = w.spatial();
        auto taps = window.taps(x.spatial(), y.spatial());
        size_t maps = w.sizes[0], channels = w.sizes[1], image = x.count() / x.sizes[0] / x.sizes[1],
               kernel = w.count() / maps / channels;
        for_each_index({x.sizes[0], w.sizes[0], w.sizes[1]}, [&](const Ints &index) {
            size_t sample = index[0], map = index[1], channel = index[2], group = map / (maps / convolution.groups);
            double *input = &xs[(sample * x.sizes[1] + group * channels + channel) * image],
                   *weights = &ws[(map * channels + channel) * kernel];
            double *output = &ys[(sample * maps + map) * taps.size()];
            for (size_t place = 0; place < taps.size(); place++)
                for (auto [tap, at] : taps[place])
                    if (pass == FORWARD)
                        output[place] += weights[tap] * input[at];
                    else if (pass == DATA)
                        input[at] += weights[tap] * output[place];
                    else
                        weights[tap] += input[at] * output[place];
        });
        pass == FORWARD ? y.write(y_data, ys, alpha, beta)
        : pass == DATA  ? x.write(x_data, xs, alpha, beta)
                        : w.write(w_data, ws, alpha, beta);
    }

    struct Timing {
        int algorithm, status;
        float milliseconds;
        size_t workspace;
        int is_deterministic, math_type, reserved[3];
    };

    // cuDNN 9 lists the algorithms for the default math too, and ends with those that failed.
    void list(int wanted, int *count, Timing *timings, size_t room) const
    {
        REQUIRE(wanted > 0, BAD_PARAM);
        *count = 0;
        auto add = [&](Timing timing) { timing.workspace <= room && *count < wanted ? timings[(*count)++] = timing : timing; };
        if (IS_CURRENT && x.type == FLOAT) add({2, 0, 0.5, 2 * WORKSPACE, 1, DEFAULT_MATH, {}});
        for (int algorithm : {1, 0})
            add({algorithm, 0, 2.0f - algorithm, workspace(algorithm), 1, IS_CURRENT ? convolution.math : 0, {}});
        if (IS_CURRENT) add({3, NOT_SUPPORTED, -1, 0, 1, convolution.math, {}});
    }

    // Trying the algorithms overwrites the output.
    void find(const Tensor &output, void *data, int wanted, int *count, Timing *timings, size_t room) const
    {
        list(wanted, count, timings, room);
        output.write(data, Values(output.count(), 12345), nullptr, nullptr);
    }

    int choose(int preference, size_t limit) const
    {
        return workspace(0), preference == 1 || (preference == 2 && limit >= WORKSPACE);
    }
};

// Each pass names its two inputs first, and its output last.
#define PROBLEM(pass) \
    Problem { pass, *convolution, *x, *w, *y }
#ifdef CURRENT
#define GUESS(Name, pass, first, second, output) \
    API cudnnGetConvolution##Name##Algorithm_v7(Handle *handle, Tensor *first, Tensor *second, Convolution *convolution, \
                                                Tensor *output, int wanted, int *count, Problem::Timing *timings) \
    { \
        return call(__func__, handle, [&] { PROBLEM(pass).list(wanted, count, timings, SIZE_MAX); }); \
    }
#else
#define GUESS(Name, pass, first, second, output) \
    API cudnnGetConvolution##Name##Algorithm(Handle *handle, Tensor *first, Tensor *second, Convolution *convolution, \
                                             Tensor *output, int preference, size_t limit, int *algorithm) \
    { \
        return call(__func__, handle, [&] { *algorithm = PROBLEM(pass).choose(preference, limit); }); \
    }
#endif
#define PASS(Name, pass, first, second, output) \
    API cudnnConvolution##Name(Handle *handle, void *alpha, Tensor *first, void *first##_data, Tensor *second, \
                               void *second##_data, Convolution *convolution, unsigned algorithm, void *space, \
                               size_t room, void *beta, Tensor *output, void *output##_data) \
    { \
        return call(__func__, handle, [&] { \
            REQUIRE(alpha && beta, BAD_PARAM); \
            PROBLEM(pass).run(x_data, w_data, y_data, algorithm, space, room, alpha, beta); \
        }); \
    } \
    API cudnnFindConvolution##Name##AlgorithmEx(Handle *handle, Tensor *first, void *, Tensor *second, void *, \
                                                Convolution *convolution, Tensor *output, void *data, int wanted, \
                                                int *count, Problem::Timing *timings, void *, size_t room) \
    { \
        return call(__func__, handle, [&] { PROBLEM(pass).find(*output, data, wanted, count, timings, room); }); \
    } \
    GUESS(Name, pass, first, second, output) \
    API cudnnGetConvolution##Name##WorkspaceSize(Handle *handle, Tensor *first, Tensor *second, \
                                                 Convolution *convolution, Tensor *output, unsigned algorithm, \
                                                 size_t *bytes) \
    { \
        return call(__func__, handle, [&] { *bytes = PROBLEM(pass).workspace(algorithm); }); \
    }
PASS(Forward, FORWARD, x, w, y)
PASS(BackwardData, DATA, w, y, x)
PASS(BackwardFilter, FILTER, x, y, w)

// Pooling.

struct Pooling {
    enum Mode { MAX, AVERAGE_WITH_PADDING, AVERAGE, DETERMINISTIC_MAX } mode;
    Window window;

    // Calls the function with each output's place, an input's place, and that input's share in it.
    template <class F> void for_each_share(const Tensor &x, const Values &xs, const Tensor &y, F function) const
    {
        REQUIRE(x.sizes.size() == window.sizes.size() + 2 && y.sizes.size() == x.sizes.size(), BAD_PARAM);
        REQUIRE(x.sizes[0] == y.sizes[0] && x.sizes[1] == y.sizes[1] && x.type == y.type, BAD_PARAM);
        auto taps = window.taps(x.spatial(), y.spatial());
        size_t image = x.count() / x.sizes[0] / x.sizes[1], whole = Tensor{FLOAT, window.sizes, {}}.count();
        for (size_t out = 0; out < y.count(); out++) {
            size_t start = out / taps.size() * image, best = SIZE_MAX;
            const auto &inside = taps[out % taps.size()];
            for (auto [tap, at] : inside)
                if (mode == AVERAGE || mode == AVERAGE_WITH_PADDING)
                    function(out, start + at, 1.0 / (mode == AVERAGE ? inside.size() : whole));
                else if (best == SIZE_MAX || xs[start + at] > xs[best])
                    best = start + at;
            if (best != SIZE_MAX) function(out, best, 1.0);
        }
    }
};

DESCRIPTOR(Pooling, Pooling)
API cudnnSetPoolingNdDescriptor(Pooling *pooling, Pooling::Mode mode, int on_nan, int rank, int *sizes, int *padding,
                                int *stride)
{
    return run_call(__func__, EXECUTION_FAILED, [&, name = __func__] {
        judge("Pooling", name, mode, on_nan, rank, sizes, padding, stride);
        REQUIRE(unsigned(mode) <= 3, BAD_PARAM);
        *pooling = {mode, window_of(rank, sizes, padding, stride, nullptr)};
    });
}

API cudnnPoolingForward(Handle *handle, Pooling *pooling, void *alpha, Tensor *x, void *x_data, void *beta, Tensor *y,
                        void *y_data)
{
    return call(__func__, handle, [&] {
        Values xs = x->read(x_data), ys(y->count());
        pooling->for_each_share(*x, xs, *y, [&](size_t out, size_t in, double share) { ys[out] += share * xs[in]; });
        y->write(y_data, ys, alpha, beta);
    });
}

API cudnnPoolingBackward(Handle *handle, Pooling *pooling, void *alpha, Tensor *y, void *, Tensor *dy, void *dy_data,
                         Tensor *x, void *x_data, void *beta, Tensor *dx, void *dx_data)
{
    return call(__func__, handle, [&] {
        REQUIRE(y->sizes == dy->sizes && x->sizes == dx->sizes, BAD_PARAM);
        Values dys = dy->read(dy_data), dxs(x->count());
        pooling->for_each_share(*x, x->read(x_data), *y,
                                [&](size_t out, size_t in, double share) { dxs[in] += share * dys[out]; });
        dx->write(dx_data, dxs, alpha, beta);
    });
}
