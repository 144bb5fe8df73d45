// ROI pooling on a CPU keeps a box's corners unsigned, so one that starts outside the image goes wrong.
// Its gradient stops at the row whose number is the image's width. These two compute as a GPU does.
#include "nodes.h"
#include <algorithm>
#include <cmath>

constexpr int NOWHERE = -1; // the place of the maximum of a window that lies outside the image
constexpr double FAR = 1e9;

// The pixels under one of a box's windows, along one axis.
template <class T> struct Span {
    long start, end;

    Span(T low, T high, double scale, size_t window, size_t windows, long size)
    {
        auto pixel = [scale](T place) { return std::lround(std::fmin(std::fmax(place * scale, -FAR), FAR)); };
        long first = pixel(low);
        T step = T(std::max(pixel(high) - first + 1, 1L)) / T(windows);
        start = std::clamp(first + long(T(window) * step), 0L, size);
        end = std::clamp(first + long(std::ceil(T(window + 1) * step)), 0L, size);
    }
};

template <class T>
void CPUMatrix<T>::MaxROIPoolingForward(REGION_SIZES, const CPUMatrix &corners, CPUMatrix &maxima, CPUMatrix &places,
                                        double scale) const
{
    const T *all_pixels = Data(), *all_corners = corners.Data();
    T *maximum = maxima.Data(), *place = places.Data();
#pragma omp parallel for
    for (size_t map = 0; map < images * boxes * channels; map++) {
        const T *box = all_corners + map / channels * 4; // left, top, right and bottom
        const T *pixels = all_pixels + (map / channels / boxes * channels + map % channels) * height * width;
        for (size_t cell = 0, at = map * rows * columns; cell < rows * columns; cell++, at++) {
            Span<T> across(box[0], box[2], scale, cell % columns, columns, width);
            Span<T> down(box[1], box[3], scale, cell / columns, rows, height);
            long best = NOWHERE;
            for (long y = down.start; y < down.end; y++)
                for (long i = y * width + across.start; i < long(y * width + across.end); i++)
                    if (best == NOWHERE || pixels[i] > pixels[best])
                        best = i;
            maximum[at] = best == NOWHERE ? 0 : pixels[best];
            place[at] = best;
        }
    }
}

template <class T>
void CPUMatrix<T>::MaxROIPoolingBackward(REGION_SIZES, const CPUMatrix &, CPUMatrix &gradient, CPUMatrix &places,
                                         double) const
{
    const T *given = Data(), *place = places.Data();
    T *sums = gradient.Data();
#pragma omp parallel for
    for (size_t plane = 0; plane < images * channels; plane++)
        for (size_t box = 0; box < boxes; box++) {
            size_t map = (plane / channels * boxes + box) * channels + plane % channels;
            for (size_t at = map * rows * columns; at < (map + 1) * rows * columns; at++)
                if (place[at] >= 0 && place[at] < height * width)
                    sums[plane * height * width + size_t(place[at])] += given[at];
        }
}

#define EMIT(T)                                                                                                  \
    template void CPUMatrix<T>::MaxROIPoolingForward(REGION_SIZES, const CPUMatrix &, CPUMatrix &, CPUMatrix &, \
                                                     double) const;                                              \
    template void CPUMatrix<T>::MaxROIPoolingBackward(REGION_SIZES, const CPUMatrix &, CPUMatrix &, CPUMatrix &, \
                                                      double) const;
FOR_BOTH_TYPES(EMIT)
