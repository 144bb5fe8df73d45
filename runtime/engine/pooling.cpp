// Max and average pooling, on CNTK's own layout: changing that for oneDNN would cost more than this.
// As in CNTK, the gradient of a maximum goes to the first place that has it.
#include "loops.h"
#include "windows.h"
#include <array>
#include <cmath>

namespace {

// Each loop takes one number of the kernel in many windows, or else all of a long kernel in one.
template <class T> VECTORISED void take_maxima(const T *x, long step, T *y, long count)
{
    if (step == 2) { // the usual one, which the compiler can vectorise once it is known
        EACH(i, count) y[i] = y[i] < x[2 * i] ? x[2 * i] : y[i];
    } else {
        EACH(i, count) y[i] = y[i] < x[i * step] ? x[i * step] : y[i];
    }
}

template <class T> VECTORISED void give_to_maxima(const T *x, T *dx, long step, const T *y, T *owed, long count)
{
    EACH(i, count) {
        T given = x[i * step] >= y[i] ? owed[i] : 0;
        dx[i * step] += given;
        owed[i] = x[i * step] >= y[i] ? 0 : owed[i];
    }
}

// The same for windows of two that lie side by side.
template <class T> VECTORISED void give_to_pairs(const T *x, T *dx, const T *y, T *owed, long count)
{
    EACH(i, count) {
        T all = owed[i], first = x[2 * i] >= y[i] ? all : 0, rest = x[2 * i] >= y[i] ? 0 : all;
        dx[2 * i] += first, dx[2 * i + 1] += x[2 * i + 1] >= y[i] ? rest : 0;
        owed[i] = x[2 * i + 1] >= y[i] ? 0 : rest;
    }
}

template <class T> VECTORISED T largest_of(const T *x, long count, T largest)
{
#pragma omp simd reduction(max : largest)
    for (long i = 0; i < count; i++)
        largest = largest < x[i] ? x[i] : largest;
    return largest;
}

template <class T> VECTORISED T sum_of(const T *x, long count, T sum)
{
#pragma omp simd reduction(+ : sum)
    for (long i = 0; i < count; i++)
        sum += x[i];
    return sum;
}

template <class T> VECTORISED void add_one(T number, T *to, long count) { EACH(i, count) to[i] += number; }

long start_of(const Slide &axis, long window) { return std::max(0L, axis.place(window, 0)); }
long length_of(const Slide &axis, long window) { return std::min(axis.in, axis.place(window, axis.kernel)) - start_of(axis, window); }

// One row of windows, along the first axis.
struct Row {
    const Slide &across, &down, &deep;
    long y, z;

    // Calls meet with the start of each row of the channel that these windows cover.
    template <class Meet> void each_input_row(Meet meet) const
    {
        for (long at_z = start_of(deep, z), end_z = at_z + length_of(deep, z); at_z < end_z; at_z++)
            for (long at_y = start_of(down, y), end_y = at_y + length_of(down, y); at_y < end_y; at_y++)
                meet((at_z * down.in + at_y) * across.in);
    }
    long size_of(long window, bool counts_padding) const
    {
        return counts_padding ? across.kernel * down.kernel * deep.kernel
                              : length_of(across, window) * length_of(down, y) * length_of(deep, z);
    }
};

// Calls work with each row of one channel's windows, and that row's start in the output.
template <class Work> void each_row(const Windows &windows, Work work)
{
    const Slide &across = windows.axes[0], &down = windows.axes[1], &deep = windows.axes[2];
    for (long z = 0; z < deep.out; z++)
        for (long y = 0; y < down.out; y++)
            work(Row{across, down, deep, y, z}, (z * down.out + y) * across.out);
}

// For each number of a short kernel: its first window, its place there, and its count of windows.
std::vector<std::array<long, 3>> reaches(const Slide &axis)
{
    std::vector<std::array<long, 3>> found;
    for (long k = 0; k < axis.kernel && axis.kernel <= axis.out; k++)
        found.push_back({axis.first(k), axis.place(axis.first(k), k), axis.end(k) - axis.first(k)});
    return found;
}

} // namespace

template <class T> void Pooler<T>::forward(long batch, const T *all_x, T *all_y) const
{
    const Slide &axis = windows.axes[0];
    long in = windows.product(&Slide::in), out = windows.product(&Slide::out), planes = batch * windows.channels;
    auto short_kernel = reaches(axis);
    side_by_side(planes, planes * in, [&](long plane) {
        each_row(windows, [&](const Row &row, long start) {
            T *y = all_y + plane * out + start;
            std::fill_n(y, axis.out, is_max ? -INFINITY : 0);
            row.each_input_row([&](long at) {
                const T *x = all_x + plane * in + at;
                for (auto [first, place, count] : short_kernel)
                    is_max ? take_maxima(x + place, axis.stride, y + first, count) : add_strided(x + place, axis.stride, y + first, 1, count);
                for (long i = 0; short_kernel.empty() && i < axis.out; i++)
                    y[i] = (is_max ? largest_of<T> : sum_of<T>)(x + start_of(axis, i), length_of(axis, i), y[i]);
            });
            for (long i = 0; !is_max && i < axis.out; i++)
                y[i] /= row.size_of(i, counts_padding);
        });
    });
}

template <class T> void Pooler<T>::backward(long batch, const T *all_y, const T *all_dy, const T *all_x, T *all_dx, bool adds) const
{
    const Slide &axis = windows.axes[0];
    long in = windows.product(&Slide::in), out = windows.product(&Slide::out), planes = batch * windows.channels;
    auto short_kernel = reaches(axis);
    thread_local Room room;
    T *all_owed = room.holding<T>(planes * axis.out);
    side_by_side(planes, planes * in, [&](long plane) {
        if (!adds)
            std::fill_n(all_dx + plane * in, in, 0);
        each_row(windows, [&](const Row &row, long start) {
            const T *y = all_y + plane * out + start, *dy = all_dy + plane * out + start;
            T *owed = std::copy_n(dy, axis.out, all_owed + plane * axis.out) - axis.out;
            for (long i = 0; !is_max && i < axis.out; i++)
                owed[i] /= row.size_of(i, counts_padding);
            row.each_input_row([&](long at) {
                const T *x = all_x + plane * in + at;
                T *dx = all_dx + plane * in + at;
                if (is_max && axis.kernel == 2 && axis.stride == 2 && !axis.padding && 2 * axis.out <= axis.in)
                    return give_to_pairs(x, dx, y, owed, axis.out);
                for (auto [first, place, count] : short_kernel)
                    is_max ? give_to_maxima(x + place, dx + place, axis.stride, y + first, owed + first, count)
                           : add_strided<T>(owed + first, 1, dx + place, axis.stride, count);
                for (long i = 0; short_kernel.empty() && i < axis.out; i++) {
                    long place = start_of(axis, i), end = place + length_of(axis, i);
                    if (!is_max)
                        add_one(owed[i], dx + place, end - place);
                    for (; is_max && place < end; place++)
                        if (x[place] >= y[i]) {
                            dx[place] += owed[i], owed[i] = 0;
                            break;
                        }
                }
            });
        });
    });
}

template struct Pooler<float>;
template struct Pooler<double>;
