// It works on rows of windows along the first axis. Changing the layout for oneDNN would cost more.
#include "kernels/pooling.h"
#include "kernels/pooling_in_bundles.h"
#include "kernels/threads.h"
#include <limits>
#include <memory>

namespace kernels {
namespace {

// The part of a window that lies inside the input, along one axis.
struct Extent {
    ptrdiff_t start;
    ptrdiff_t end;

    Extent(const Slide &axis, ptrdiff_t window)
        : start(axis.start_inside(window)), end(axis.end_inside(window))
    {
    }

    ptrdiff_t length() const { return end - start; }
};

// The windows of a row in which one number of the kernel meets the input.
struct Reach {
    ptrdiff_t first;
    ptrdiff_t place;
    ptrdiff_t count;
};

// A short kernel is taken one number at a time, in many windows. A long one is taken window by
// window, and has no reaches.
std::vector<Reach> reaches_of(const Slide &axis)
{
    std::vector<Reach> reaches;
    for (ptrdiff_t k = 0; k < axis.kernel && axis.kernel <= axis.out; k++) {
        if (ptrdiff_t count = axis.end(k) - axis.first(k); count > 0)
            reaches.push_back({axis.first(k), axis.place(axis.first(k), k), count});
    }
    return reaches;
}

// What one row of the input does to one row of windows. These are for use inside `vectorised`.
template <class T> struct Rows {
    Slide axis;
    std::vector<Reach> reaches = reaches_of(axis);

    void take_maxima(const T *x, T *y) const
    {
        for (const Reach &reach : reaches) {
            const T *from = x + reach.place;
            T *to = y + reach.first;
            auto take = [=](ptrdiff_t i, ptrdiff_t at) {
                to[i] = to[i] < from[at] ? from[at] : to[i];
            };
            if (ptrdiff_t step = axis.stride;
                step == 2) // the usual one, which is quicker once known
                each(reach.count, [=](ptrdiff_t i) { take(i, 2 * i); });
            else
                each(reach.count, [=](ptrdiff_t i) { take(i, step * i); });
        }
        for (ptrdiff_t window = 0; reaches.empty() && window < axis.out; window++) {
            Extent extent(axis, window);
            T largest = y[window];
#pragma omp simd reduction(max : largest)
            for (ptrdiff_t i = extent.start; i < extent.end; i++)
                largest = largest < x[i] ? x[i] : largest;
            y[window] = largest;
        }
    }

    void take_sums(const T *x, T *y) const
    {
        for (const Reach &reach : reaches)
            add_strided(x + reach.place, axis.stride, y + reach.first, 1, reach.count);
        for (ptrdiff_t window = 0; reaches.empty() && window < axis.out; window++) {
            Extent extent(axis, window);
            T sum = y[window];
#pragma omp simd reduction(+ : sum)
            for (ptrdiff_t i = extent.start; i < extent.end; i++)
                sum += x[i];
            y[window] = sum;
        }
    }

    // `owed` is each window's gradient, until a place has got it.
    static void give_if_largest(T x, T largest, T &owed, T &dx)
    {
        T all = owed;
        dx += x >= largest ? all : 0;
        owed = x >= largest ? 0 : all;
    }

    void give_to_maxima(const T *x, const T *y, T *owed, T *dx) const
    {
        if (axis.kernel == 2 && axis.stride == 2 && axis.padding == 0 && 2 * axis.out <= axis.in) {
            each(axis.out, [=](ptrdiff_t i) {
                T rest = owed[i];
                T largest = y[i];
                give_if_largest(x[2 * i], largest, rest, dx[2 * i]);
                give_if_largest(x[2 * i + 1], largest, rest, dx[2 * i + 1]);
                owed[i] = rest;
            });
            return;
        }
        for (Reach reach : reaches) {
            each(reach.count, [=, step = axis.stride](ptrdiff_t i) {
                ptrdiff_t place = reach.place + i * step;
                give_if_largest(x[place], y[reach.first + i], owed[reach.first + i], dx[place]);
            });
        }
        for (ptrdiff_t window = 0; reaches.empty() && window < axis.out; window++) {
            Extent extent(axis, window);
            for (ptrdiff_t place = extent.start; place < extent.end && owed[window] != 0; place++)
                give_if_largest(x[place], y[window], owed[window], dx[place]);
        }
    }

    void give_to_all(const T *owed, T *dx) const
    {
        for (const Reach &reach : reaches)
            add_strided(owed + reach.first, 1, dx + reach.place, axis.stride, reach.count);
        for (ptrdiff_t window = 0; reaches.empty() && window < axis.out; window++) {
            Extent extent(axis, window);
            each(extent.length(),
                 [=, share = owed[window]](ptrdiff_t i) { dx[extent.start + i] += share; });
        }
    }
};

// One row of a channel's windows.
struct Row {
    const Slide &across;
    const Slide &down;
    const Slide &deep;
    Extent lines;
    Extent layers;

    Row(const Windows &windows, ptrdiff_t number)
        : across(windows.axes[0]), down(windows.axes[1]), deep(windows.axes[2]),
          lines(down, number % down.out), layers(deep, number / down.out)
    {
    }

    // Calls meet with the start of each row of the input that these windows cover.
    template <class Meet> void each_input_row(Meet meet) const
    {
        for (ptrdiff_t layer = layers.start; layer < layers.end; layer++) {
            for (ptrdiff_t line = lines.start; line < lines.end; line++)
                meet((layer * down.in + line) * across.in);
        }
    }

    template <class T> void divide_by_sizes(bool counts_padding, T *numbers) const
    {
        ptrdiff_t whole = across.kernel * down.kernel * deep.kernel;
        for (ptrdiff_t window = 0; window < across.out; window++) {
            ptrdiff_t inside = Extent(across, window).length() * lines.length() * layers.length();
            numbers[window] /= static_cast<T>(counts_padding ? whole : inside);
        }
    }
};

} // namespace

template <class T> void Pooler<T>::forward(ptrdiff_t batch, const T *x, T *y) const
{
    if constexpr (sizeof(T) == sizeof(float)) {
        if (suits_bundles(windows, batch))
            return forward_in_bundles(*this, batch, x, y);
    }
    const Rows<T> rows{windows.axes[0]};
    ptrdiff_t width = rows.axis.out;
    ptrdiff_t in = windows.product(&Slide::in);
    ptrdiff_t out = windows.product(&Slide::out);
    ptrdiff_t planes = batch * windows.channels;
    auto pool_plane = [&](const T *image, T *pooled) {
        std::fill_n(pooled, out, is_max ? -std::numeric_limits<T>::infinity() : 0);
        for (ptrdiff_t number = 0; number * width < out; number++) {
            Row row(windows, number);
            T *own = pooled + number * width;
            if (is_max) {
                row.each_input_row([&](ptrdiff_t at) { rows.take_maxima(image + at, own); });
            } else {
                row.each_input_row([&](ptrdiff_t at) { rows.take_sums(image + at, own); });
                row.divide_by_sizes(counts_padding, own);
            }
        }
    };
    side_by_side(planes, planes * in, [&](ptrdiff_t plane) {
        vectorised([&] { pool_plane(x + plane * in, y + plane * out); });
    });
}

template <class T>
void Pooler<T>::backward(ptrdiff_t batch, const T *y, const T *dy, const T *x, T *dx,
                         bool adds) const
{
    if constexpr (sizeof(T) == sizeof(float)) {
        if (suits_bundles(windows, batch))
            return backward_in_bundles(*this, batch, y, dy, x, dx, adds);
    }
    const Rows<T> rows{windows.axes[0]};
    ptrdiff_t width = rows.axis.out;
    ptrdiff_t in = windows.product(&Slide::in);
    ptrdiff_t out = windows.product(&Slide::out);
    ptrdiff_t planes = batch * windows.channels;
    const std::unique_ptr<T[]> room(new T[planes * width]);
    auto give_plane = [&](ptrdiff_t plane) {
        T *owed = &room[plane * width];
        const T *image = x + plane * in;
        T *gradient = dx + plane * in;
        for (ptrdiff_t number = 0; number * width < out; number++) {
            Row row(windows, number);
            ptrdiff_t start = plane * out + number * width;
            std::copy_n(dy + start, width, owed);
            if (is_max) {
                row.each_input_row([&](ptrdiff_t at) {
                    rows.give_to_maxima(image + at, y + start, owed, gradient + at);
                });
            } else {
                row.divide_by_sizes(counts_padding, owed);
                row.each_input_row([&](ptrdiff_t at) { rows.give_to_all(owed, gradient + at); });
            }
        }
    };
    side_by_side(planes, planes * in, [&](ptrdiff_t plane) {
        if (!adds)
            std::fill_n(dx + plane * in, in, 0);
        vectorised([&] { give_plane(plane); });
    });
}

template <class T>
void Pooler<T>::unpool(ptrdiff_t batch, const T *values, const T *images, T *out) const
{
    ptrdiff_t in = windows.product(&Slide::in);
    ptrdiff_t count = windows.product(&Slide::out);
    ptrdiff_t width = windows.axes[0].out;
    ptrdiff_t planes = batch * windows.channels;
    side_by_side(planes, planes * in, [&](ptrdiff_t plane) {
        const T *image = images + plane * in;
        std::fill_n(out + plane * in, in, 0);
        for (ptrdiff_t window = 0; window < count; window++) {
            Extent extent(windows.axes[0], window % width);
            ptrdiff_t best = -1;
            Row(windows, window / width).each_input_row([&](ptrdiff_t at) {
                for (ptrdiff_t place = at + extent.start; place < at + extent.end; place++)
                    best = best < 0 || image[place] > image[best] ? place : best;
            });
            out[plane * in + best] = values[plane * count + window];
        }
    });
}

template struct Pooler<float>;
template struct Pooler<double>;

} // namespace kernels
