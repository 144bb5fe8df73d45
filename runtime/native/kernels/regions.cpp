#include "kernels/regions.h"
#include "kernels/threads.h"

namespace kernels {
namespace {

constexpr long NOWHERE = -1;
constexpr double FAR = 1e9;

long pixel_at(double place)
{
    return __builtin_lround(__builtin_fmin(__builtin_fmax(place, -FAR), FAR));
}

// The pixels under one of a box's windows, along one axis. It rounds as CNTK's GPU code does.
template <class T> struct Span {
    long start;
    long end;

    Span(double low, double high, long window, long windows, long size)
    {
        long first = pixel_at(low);
        T step = static_cast<T>(std::max(pixel_at(high) - first + 1, 1L)) / static_cast<T>(windows);
        auto before = static_cast<long>(static_cast<T>(window) * step);
        auto through = static_cast<long>(__builtin_ceil(static_cast<T>(window + 1) * step));
        start = std::clamp(first + before, 0L, size);
        end = std::clamp(first + through, 0L, size);
    }
};

template <class T> long largest_in(const T *plane, long width, Span<T> down, Span<T> across)
{
    long best = NOWHERE;
    for (long line = down.start; line < down.end; line++) {
        for (long i = line * width + across.start; i < line * width + across.end; i++) {
            if (best == NOWHERE || plane[i] > plane[best])
                best = i;
        }
    }
    return best;
}

} // namespace

template <class T>
void RegionPooler<T>::forward(const T *pixels, const T *corners, double scale, T *maxima,
                              T *places) const
{
    long maps = images * boxes * channels;
    side_by_side(maps, maps * height * width, [&](long map) {
        const T *box = corners + map / channels * 4;
        long image = map / channels / boxes;
        const T *plane = pixels + (image * channels + map % channels) * height * width;
        for (long cell = 0; cell < rows * columns; cell++) {
            Span<T> across(box[0] * scale, box[2] * scale, cell % columns, columns, width);
            Span<T> down(box[1] * scale, box[3] * scale, cell / columns, rows, height);
            long best = largest_in(plane, width, down, across);
            maxima[map * rows * columns + cell] = best == NOWHERE ? 0 : plane[best];
            places[map * rows * columns + cell] = static_cast<T>(best);
        }
    });
}

template <class T> void RegionPooler<T>::backward(const T *dy, const T *places, T *gradient) const
{
    long planes = images * channels;
    long cells = rows * columns;
    side_by_side(planes, planes * boxes * cells, [&](long plane) {
        for (long box = 0; box < boxes; box++) {
            long map = (plane / channels * boxes + box) * channels + plane % channels;
            for (long at = map * cells; at < (map + 1) * cells; at++) {
                if (places[at] >= 0 && places[at] < static_cast<T>(height * width))
                    gradient[plane * height * width + static_cast<long>(places[at])] += dy[at];
            }
        }
    });
}

template struct RegionPooler<float>;
template struct RegionPooler<double>;

} // namespace kernels
