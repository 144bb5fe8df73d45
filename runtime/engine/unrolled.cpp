// Any convolution, as matrix products: each sample's windows are first laid out as a matrix's rows.
// It serves where oneDNN has no code of its own, and where CNTK's engine would be wrong.
#include "loops.h"
#include "products.h"
#include "windows.h"

namespace {

// A row of windows in which one number of the kernel meets the input, and not the padding.
struct Run {
    long window, place, count;
};

template <class T> VECTORISED void lay_out(const std::vector<Run> &runs, long stride, const T *x, T *column, long length)
{
    std::fill_n(column, length, 0);
    for (const Run &run : runs) {
        T *to = column + run.window;
        if (const T *from = x + run.place; stride == 1) {
            EACH(i, run.count) to[i] = from[i];
        } else {
            EACH(i, run.count) to[i] = from[i * stride];
        }
    }
}

template <class T> class Unrolled : public Convolver<T> {
    const Windows windows;
    const long in = windows.product(&Slide::in), out = windows.product(&Slide::out), kernel = windows.product(&Slide::kernel);
    // Of one group:
    const long channels = windows.channels / windows.groups, maps = windows.maps / windows.groups, columns = channels * kernel;

    std::vector<std::vector<Run>> runs; // by the number of the kernel

    void find_runs(long k, long k_step, size_t axes, long window, long place)
    {
        const Slide &axis = windows.axes[axes - 1];
        k_step /= axis.kernel;
        long own = k / k_step % axis.kernel, first = axis.first(own), end = axis.end(own);
        if (axes == 1)
            return runs[k].push_back({window * axis.out + first, place * axis.in + axis.place(first, own), end - first});
        for (long at = first; at < end; at++)
            find_runs(k, k_step, axes - 1, window * axis.out + at, place * axis.in + axis.place(at, own));
    }

    T *room() const
    {
        thread_local Room room;
        return room.holding<T>(out * columns);
    }

    Factor<T> unrolled(const T *x) const
    {
        T *matrix = room();
        side_by_side(columns, out * columns, [&](long column) {
            lay_out(runs[column % kernel], windows.axes[0].stride, x + column / kernel * in, matrix + column * out, out);
        });
        return {matrix, out};
    }

    // Calls work with where each group of each sample starts in x, w and y.
    template <class Work> void each_group(long batch, Work work) const
    {
        for (long number = 0; number < batch * windows.groups; number++)
            work(number * channels * in, number % windows.groups * maps * columns, number * maps * out);
    }

public:
    explicit Unrolled(const Windows &given) : windows(given), runs(kernel)
    {
        for (long k = 0; k < kernel; k++)
            find_runs(k, kernel, windows.axes.size(), 0, 0);
    }

    void forward(long batch, const T *x, const T *w, T *y) override
    {
        each_group(batch, [&](long x_at, long w_at, long y_at) {
            multiply<T>(out, maps, columns, unrolled(x + x_at), {w + w_at, columns}, false, y + y_at, out);
        });
    }

    void backward_data(long batch, const T *dy, const T *w, T *dx, bool adds) override
    {
        T *matrix = room();
        if (!adds)
            std::fill_n(dx, batch * windows.channels * in, 0);
        each_group(batch, [&](long x_at, long w_at, long y_at) {
            multiply<T>(out, columns, maps, {dy + y_at, out}, {w + w_at, columns, true}, false, matrix, out);
            side_by_side(channels, out * columns, [&](long channel) {
                for (long k = 0; k < kernel; k++)
                    for (const Run &run : runs[k])
                        add_strided<T>(matrix + (channel * kernel + k) * out + run.window, 1,
                                       dx + x_at + channel * in + run.place, windows.axes[0].stride, run.count);
            });
        });
    }

    void backward_weights(long batch, const T *dy, const T *x, T *dw, bool adds) override
    {
        if (!adds)
            std::fill_n(dw, windows.maps * columns, 0);
        each_group(batch, [&](long x_at, long w_at, long y_at) {
            multiply<T>(columns, maps, out, unrolled(x + x_at).transposed(), {dy + y_at, out}, true, dw + w_at, columns);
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
