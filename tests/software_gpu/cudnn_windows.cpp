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

struct Convolution {
    Window window;
    int groups = 1;
};
enum Pass { FORWARD, DATA, FILTER };
static const size_t WORKSPACE = 4096;

DESCRIPTOR(Convolution, Convolution)
API cudnnSetConvolutionNdDescriptor(Convolution *convolution, int rank, int *padding, int *stride, int *dilation,
                                    unsigned mode, Type)
{
    return run_call(__func__, EXECUTION_FAILED, [&] {
        REQUIRE(mode <= 1, BAD_PARAM);
        convolution->window = window_of(rank, nullptr, padding, stride, dilation);
        convolution->window.is_flipped = mode == 0;
    });
}
API cudnnSetConvolutionGroupCount(Convolution *convolution, int groups)
{
    return run_call(__func__, EXECUTION_FAILED, [&] {
        REQUIRE(groups > 0, BAD_PARAM);
        convolution->groups = groups;
    });
}
API cudnnSetConvolutionMathType(Convolution *, unsigned type) { return type <= 2 ? 0 : BAD_PARAM; }

struct Problem {
    const Convolution &convolution;
    const Tensor &x, &w, &y;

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
        // A smaller output is taken: that is how CNTK pads one side more than the other.
        for (size_t axis = 0; axis + 2 < rank; axis++) {
            int reach =
                (y.sizes[axis + 2] - 1) * window.stride[axis] + (w.sizes[axis + 2] - 1) * window.dilation[axis] + 1;
            REQUIRE(reach <= x.sizes[axis + 2] + 2 * window.padding[axis], BAD_PARAM);
        }
        if (algorithm > 1) // CNTK tries each number, so this is no news
            throw Refusal{algorithm < 6 ? NOT_SUPPORTED : BAD_PARAM, ""};
        return algorithm * WORKSPACE;
    }

    void run(Pass pass, void *x_data, void *w_data, void *y_data, unsigned algorithm, void *space, size_t room,
             void *alpha, void *beta) const
    {
        REQUIRE(room >= workspace(algorithm) && (algorithm == 0 || on_device(space)), BAD_PARAM);
        Values xs = pass == DATA ? Values(x.count()) : x.read(x_data),
               ws = pass == FILTER ? Values(w.count()) : w.read(w_data);
        Values ys = pass == FORWARD ? Values(y.count()) : y.read(y_data);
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

    // Trying the algorithms overwrites the output.
    void find(const Tensor &output, void *data, int wanted, int *count, Timing *timings, size_t room) const
    {
        REQUIRE(wanted > 0, BAD_PARAM);
        *count = 0;
        for (int algorithm : {1, 0})
            if (workspace(algorithm) <= room && *count < wanted)
                timings[(*count)++] = {algorithm, 0, 2.0f - algorithm, workspace(algorithm), 1, 0, {}};
        output.write(data, Values(output.count(), 12345), nullptr, nullptr);
    }

    int choose(int preference, size_t limit) const
    {
        return workspace(0), preference == 1 || (preference == 2 && limit >= WORKSPACE);
    }
};

// Each pass names its two inputs first, and its output last.
#define PROBLEM \
    Problem { *convolution, *x, *w, *y }
#define PASS(Name, pass, first, second, output) \
    API cudnnConvolution##Name(Handle *handle, void *alpha, Tensor *first, void *first##_data, Tensor *second, \
                               void *second##_data, Convolution *convolution, unsigned algorithm, void *space, \
                               size_t room, void *beta, Tensor *output, void *output##_data) \
    { \
        return call(__func__, handle, [&] { \
            REQUIRE(alpha && beta, BAD_PARAM); \
            PROBLEM.run(pass, x_data, w_data, y_data, algorithm, space, room, alpha, beta); \
        }); \
    } \
    API cudnnFindConvolution##Name##AlgorithmEx(Handle *handle, Tensor *first, void *, Tensor *second, void *, \
                                                Convolution *convolution, Tensor *output, void *data, int wanted, \
                                                int *count, Problem::Timing *timings, void *, size_t room) \
    { \
        return call(__func__, handle, [&] { PROBLEM.find(*output, data, wanted, count, timings, room); }); \
    } \
    API cudnnGetConvolution##Name##Algorithm(Handle *handle, Tensor *first, Tensor *second, Convolution *convolution, \
                                             Tensor *output, int preference, size_t limit, int *algorithm) \
    { \
        return call(__func__, handle, [&] { *algorithm = PROBLEM.choose(preference, limit); }); \
    } \
    API cudnnGetConvolution##Name##WorkspaceSize(Handle *handle, Tensor *first, Tensor *second, \
                                                 Convolution *convolution, Tensor *output, unsigned algorithm, \
                                                 size_t *bytes) \
    { \
        return call(__func__, handle, [&] { *bytes = PROBLEM.workspace(algorithm); }); \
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
API cudnnSetPoolingNdDescriptor(Pooling *pooling, Pooling::Mode mode, int, int rank, int *sizes, int *padding,
                                int *stride)
{
    return run_call(__func__, EXECUTION_FAILED, [&] {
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
