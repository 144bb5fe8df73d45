// Any convolution, as matrix products: a sample's windows are first laid out as a matrix's rows.
#include "kernels/convolution.h"
#include "kernels/products.h"
#include "kernels/threads.h"

namespace kernels {
namespace {

// A row of windows in which one number of the kernel meets the input, and not the padding.
struct Run {
    ptrdiff_t window;
    ptrdiff_t place;
    ptrdiff_t count;
};

using Runs = std::vector<Run>;

// Gives those of the kernel's number k. Each later axis repeats the runs of the earlier ones.
Runs runs_of(const Windows &windows, ptrdiff_t k)
{
    const Slide &across = windows.axes[0];
    ptrdiff_t first = across.first(k % across.kernel);
    ptrdiff_t count = across.end(k % across.kernel) - first;
    if (count == 0)
        return {};
    Runs runs{{first, across.place(first, k % across.kernel), count}};
    ptrdiff_t window_step = across.out;
    ptrdiff_t place_step = across.in;
    k /= across.kernel;
    for (size_t number = 1; number < windows.axes.size(); number++) {
        const Slide &axis = windows.axes[number];
        ptrdiff_t own = k % axis.kernel;
        Runs repeated;
        for (ptrdiff_t at = axis.first(own); at < axis.end(own); at++) {
            for (const Run &run : runs) {
                ptrdiff_t place = run.place + axis.place(at, own) * place_step;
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

template <class T>
void lay_out(const Runs &runs, ptrdiff_t stride, const T *x, T *column, ptrdiff_t length)
{
    std::fill_n(column, length, 0);
    vectorised([=, &runs] {
        for (const Run &run : runs) {
            const T *from = x + run.place;
            T *to = column + run.window;
            if (stride == 1)
                each(run.count, [=](ptrdiff_t i) { to[i] = from[i]; });
            else
                each(run.count, [=](ptrdiff_t i) { to[i] = from[i * stride]; });
        }
    });
}

template <class T> void add_back(const Runs &runs, ptrdiff_t stride, const T *column, T *dx)
{
    vectorised([=, &runs] {
        for (const Run &run : runs)
            add_strided(column + run.window, 1, dx + run.place, stride, run.count);
    });
}

template <class T> class Unrolled : public Convolver<T> {
    const Windows windows;
    const ptrdiff_t stride = windows.axes[0].stride;
    const ptrdiff_t in = windows.product(&Slide::in);
    const ptrdiff_t out = windows.product(&Slide::out);
    const ptrdiff_t kernel = windows.product(&Slide::kernel);

    // Of one group:
    const ptrdiff_t channels = windows.channels / windows.groups;
    const ptrdiff_t maps = windows.maps / windows.groups;
    const ptrdiff_t columns = channels * kernel;

    std::vector<Runs> runs; // by the number of the kernel

    T *room_in(Scratch &scratch) const
    {
        return static_cast<T *>(scratch.holding(out * columns * sizeof(T)));
    }

    Factor<T> unrolled(const T *x, T *matrix) const
    {
        side_by_side(columns, out * columns, [&](ptrdiff_t column) {
            const T *channel = x + column / kernel * in;
            lay_out(runs[column % kernel], stride, channel, matrix + column * out, out);
        });
        return {matrix, out};
    }

    // Calls work with where each group of each sample starts in x, w and y.
    template <class Work> void each_group(ptrdiff_t batch, Work work) const
    {
        for (ptrdiff_t number = 0; number < batch * windows.groups; number++) {
            ptrdiff_t group = number % windows.groups;
            work(number * channels * in, group * maps * columns, number * maps * out);
        }
    }

public:
    explicit Unrolled(Windows given) : windows(std::move(given))
    {
        for (ptrdiff_t k = 0; k < kernel; k++)
            runs.push_back(runs_of(windows, k));
    }

    void forward(ptrdiff_t batch, const T *x, const T *w, T *y, Scratch &scratch) override
    {
        T *matrix = room_in(scratch);
        each_group(batch, [&](ptrdiff_t x_at, ptrdiff_t w_at, ptrdiff_t y_at) {
            Factor<T> kernels{w + w_at, columns};
            multiply(unrolled(x + x_at, matrix), kernels, columns, {y + y_at, out, maps}, false);
        });
    }

    void backward_data(ptrdiff_t batch, const T *dy, const T *w, T *dx, bool adds,
                       Scratch &scratch) override
    {
        T *matrix = room_in(scratch);
        if (!adds)
            std::fill_n(dx, batch * windows.channels * in, 0);
        each_group(batch, [&](ptrdiff_t x_at, ptrdiff_t w_at, ptrdiff_t y_at) {
            Factor<T> kernels{w + w_at, columns, TRANSPOSED};
            multiply<T>({dy + y_at, out}, kernels, maps, {matrix, out, columns}, false);
            side_by_side(channels, out * columns, [&](ptrdiff_t channel) {
                const T *own = matrix + channel * kernel * out;
                for (ptrdiff_t k = 0; k < kernel; k++)
                    add_back(runs[k], stride, own + k * out, dx + x_at + channel * in);
            });
        });
    }

    void backward_weights(ptrdiff_t batch, const T *dy, const T *x, T *dw, bool adds,
                          Scratch &scratch) override
    {
        T *matrix = room_in(scratch);
        if (!adds)
            std::fill_n(dw, windows.maps * columns, 0);
        each_group(batch, [&](ptrdiff_t x_at, ptrdiff_t w_at, ptrdiff_t y_at) {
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
