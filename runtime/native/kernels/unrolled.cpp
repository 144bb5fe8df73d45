// Any convolution, as matrix products: a sample's windows are first laid out as a matrix's rows.
#include "kernels/convolution.h"
#include "kernels/products.h"
#include "kernels/threads.h"

namespace kernels {
namespace {

// A row of windows in which one number of the kernel meets the input, and not the padding.
struct Run {
    long window;
    long place;
    long count;
};

using Runs = std::vector<Run>;

// Gives those of the kernel's number k. Each later axis repeats the runs of the earlier ones.
Runs runs_of(const Windows &windows, long k)
{
    const Slide &across = windows.axes[0];
    long first = across.first(k % across.kernel);
    long count = across.end(k % across.kernel) - first;
    if (count == 0)
        return {};
    Runs runs{{first, across.place(first, k % across.kernel), count}};
    long window_step = across.out;
    long place_step = across.in;
    k /= across.kernel;
    for (size_t number = 1; number < windows.axes.size(); number++) {
        const Slide &axis = windows.axes[number];
        long own = k % axis.kernel;
        Runs repeated;
        for (long at = axis.first(own); at < axis.end(own); at++) {
            for (const Run &run : runs) {
                long place = run.place + axis.place(at, own) * place_step;
                repeated.push_back({run.window + at * window_step, place, run.count});
            }
        }
        runs.swap(repeated);
        window_step *= axis.out;
        place_step *= axis.in;
        k /= axis.kernel;
    }
    return runs;
}

template <class T> void lay_out(const Runs &runs, long stride, const T *x, T *column, long length)
{
    std::fill_n(column, length, 0);
    vectorised([=, &runs] {
        for (const Run &run : runs) {
            const T *from = x + run.place;
            T *to = column + run.window;
            if (stride == 1)
                each(run.count, [=](long i) { to[i] = from[i]; });
            else
                each(run.count, [=](long i) { to[i] = from[i * stride]; });
        }
    });
}

template <class T> void add_back(const Runs &runs, long stride, const T *column, T *dx)
{
    vectorised([=, &runs] {
        for (const Run &run : runs)
            add_strided(column + run.window, 1, dx + run.place, stride, run.count);
    });
}

template <class T> class Unrolled : public Convolver<T> {
    const Windows windows;
    const long stride = windows.axes[0].stride;
    const long in = windows.product(&Slide::in);
    const long out = windows.product(&Slide::out);
    const long kernel = windows.product(&Slide::kernel);

    // Of one group:
    const long channels = windows.channels / windows.groups;
    const long maps = windows.maps / windows.groups;
    const long columns = channels * kernel;

    std::vector<Runs> runs; // by the number of the kernel

    T *room_in(Scratch &scratch) const
    {
        return static_cast<T *>(scratch.holding(out * columns * sizeof(T)));
    }

    Factor<T> unrolled(const T *x, T *matrix) const
    {
        side_by_side(columns, out * columns, [&](long column) {
            const T *channel = x + column / kernel * in;
            lay_out(runs[column % kernel], stride, channel, matrix + column * out, out);
        });
        return {matrix, out};
    }

    // Calls work with where each group of each sample starts in x, w and y.
    template <class Work> void each_group(long batch, Work work) const
    {
        for (long number = 0; number < batch * windows.groups; number++) {
            long group = number % windows.groups;
            work(number * channels * in, group * maps * columns, number * maps * out);
        }
    }

public:
    explicit Unrolled(Windows given) : windows(std::move(given))
    {
        for (long k = 0; k < kernel; k++)
            runs.push_back(runs_of(windows, k));
    }

    void forward(long batch, const T *x, const T *w, T *y, Scratch &scratch) override
    {
        T *matrix = room_in(scratch);
        each_group(batch, [&](long x_at, long w_at, long y_at) {
            Factor<T> kernels{w + w_at, columns};
            multiply(unrolled(x + x_at, matrix), kernels, columns, {y + y_at, out, maps}, false);
        });
    }

    void backward_data(long batch, const T *dy, const T *w, T *dx, bool adds,
                       Scratch &scratch) override
    {
        T *matrix = room_in(scratch);
        if (!adds)
            std::fill_n(dx, batch * windows.channels * in, 0);
        each_group(batch, [&](long x_at, long w_at, long y_at) {
            Factor<T> kernels{w + w_at, columns, TRANSPOSED};
            multiply<T>({dy + y_at, out}, kernels, maps, {matrix, out, columns}, false);
            side_by_side(channels, out * columns, [&](long channel) {
                const T *own = matrix + channel * kernel * out;
                for (long k = 0; k < kernel; k++)
                    add_back(runs[k], stride, own + k * out, dx + x_at + channel * in);
            });
        });
    }

    void backward_weights(long batch, const T *dy, const T *x, T *dw, bool adds,
                          Scratch &scratch) override
    {
        T *matrix = room_in(scratch);
        if (!adds)
            std::fill_n(dw, windows.maps * columns, 0);
        each_group(batch, [&](long x_at, long w_at, long y_at) {
            Factor<T> inputs = unrolled(x + x_at, matrix).transposed();
            multiply<T>(inputs, {dy + y_at, out}, out, {dw + w_at, columns, maps}, true);
        });
    }
};

} // namespace

template <class T> std::unique_ptr<Convolver<T>> unrolled_convolver(const Windows &windows)
{
    return std::make_unique<Unrolled<T>>(windows);
}

template std::unique_ptr<Convolver<float>> unrolled_convolver(const Windows &);
template std::unique_ptr<Convolver<double>> unrolled_convolver(const Windows &);

} // namespace kernels
