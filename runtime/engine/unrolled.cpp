// Any convolution, as matrix products: each sample's windows are first laid out as a matrix's rows.
// It serves where oneDNN does not, and CNTK's engine would be wrong.
#include "loops.h"
#include "products.h"
#include "windows.h"

namespace {

template <class T> class Unrolled : public Convolver<T> {
    const Windows windows;
    const long in = windows.product(&Slide::in), out = windows.product(&Slide::out), kernel = windows.product(&Slide::kernel);
    // Of one group:
    const long channels = windows.channels / windows.groups, maps = windows.maps / windows.groups, columns = channels * kernel;

    // Calls meet(window, place) wherever the kernel's number k meets the input.
    template <class Meet> void visit(long k, long k_step, size_t axes, long window, long place, Meet meet) const
    {
        const Slide &axis = windows.axes[axes - 1];
        k_step /= axis.kernel;
        long own = k / k_step % axis.kernel;
        for (long at = axis.first(own), end = axis.end(own); at < end; at++)
            if (axes == 1)
                meet(window * axis.out + at, place * axis.in + axis.place(at, own));
            else
                visit(k, k_step, axes - 1, window * axis.out + at, place * axis.in + axis.place(at, own), meet);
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
            T *to = matrix + column * out;
            std::fill_n(to, out, 0);
            visit(column % kernel, kernel, windows.axes.size(), 0, column / kernel, [&](long window, long place) { to[window] = x[place]; });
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
    explicit Unrolled(const Windows &given) : windows(given) {}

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
                    visit(k, kernel, windows.axes.size(), 0, channel, [&](long window, long place) {
                        dx[x_at + place] += matrix[(channel * kernel + k) * out + window];
                    });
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
