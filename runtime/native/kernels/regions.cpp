#include "kernels/regions.h"
#include "kernels/threads.h"

namespace kernels {
namespace {

constexpr ptrdiff_t NOWHERE = -1;
constexpr double FAR = 1e9;

ptrdiff_t pixel_at(double place)
{
    return __builtin_llround(__builtin_fmin(__builtin_fmax(place, -FAR), FAR));
}

// The pixels under one of a box's windows, along one axis. It rounds as CNTK's GPU code does.
template <class T> struct Span {
    ptrdiff_t start;
    ptrdiff_t end;

    Span(double low, double high, ptrdiff_t window, ptrdiff_t windows, ptrdiff_t size)
    {
        ptrdiff_t first = pixel_at(low);
        T step = static_cast<T>(std::max(pixel_at(high) - first + 1, ptrdiff_t{1})) /
                 static_cast<T>(windows);
        auto before = static_cast<ptrdiff_t>(static_cast<T>(window) * step);
        auto through = static_cast<ptrdiff_t>(__builtin_ceil(static_cast<T>(window + 1) * step));
        start = std::clamp(first + before, ptrdiff_t{0}, size);
        end = std::clamp(first + through, ptrdiff_t{0}, size);
    }
};

template <class T>
ptrdiff_t largest_in(const T *plane, ptrdiff_t width, Span<T> down, Span<T> across)
{
    ptrdiff_t best = NOWHERE;
    for (ptrdiff_t line = down.start; line < down.end; line++) {
        for (ptrdiff_t i = line * width + across.start; i < line * width + across.end; i++) {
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
    ptrdiff_t maps = images * boxes * channels;
    side_by_side(maps, maps * height * width, [&](ptrdiff_t map) {
        const T *box = corners + map / channels * 4;
        ptrdiff_t image = map / channels / boxes;
        const T *plane = pixels + (image * channels + map % channels) * height * width;
        for (ptrdiff_t cell = 0; cell < rows * columns; cell++) {
            Span<T> across(box[0] * scale, box[2] * scale, cell % columns, columns, width);
            Span<T> down(box[1] * scale, box[3] * scale, cell / columns, rows, height);
            ptrdiff_t best = largest_in(plane, width, down, across);
            maxima[map * rows * columns + cell] = best == NOWHERE ? 0 : plane[best];
            places[map * rows * columns + cell] = static_cast<T>(best);
        }
    });
}

template <class T> void RegionPooler<T>::backward(const T *dy, const T *places, T *gradient) const
{
    ptrdiff_t planes = images * channels;
    ptrdiff_t cells = rows * columns;
    side_by_side(planes, planes * boxes * cells, [&](ptrdiff_t plane) {
        for (ptrdiff_t box = 0; box < boxes; box++) {
            ptrdiff_t map = (plane / channels * boxes + box) * channels + plane % channels;
            for (ptrdiff_t at = map * cells; at < (map + 1) * cells; at++) {
                if (places[at] >= 0 && places[at] < static_cast<T>(height * width))
                    gradient[plane * height * width + static_cast<ptrdiff_t>(places[at])] += dy[at];
            }
        }
    });
}

template struct RegionPooler<float>;
template struct RegionPooler<double>;

} // namespace kernels
