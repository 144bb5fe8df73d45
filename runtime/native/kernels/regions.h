// ROI pooling: the maxima of a grid of windows over each of an image's boxes.
#pragma once
#include <cstddef>

namespace kernels {

template <class T> struct RegionPooler {
    ptrdiff_t images;
    ptrdiff_t boxes; // of each image
    ptrdiff_t channels;
    ptrdiff_t height;
    ptrdiff_t width;
    ptrdiff_t rows; // of the grid
    ptrdiff_t columns;

    // A box's corners are its left, top, right and bottom, which the scale turns into pixels.
    // `places` gets the pixel of each maximum, or -1 for a window that lies outside the image.
    void forward(const T *pixels, const T *corners, double scale, T *maxima, T *places) const;
    // It adds to the pixels' gradient.
    void backward(const T *dy, const T *places, T *gradient) const;
};

} // namespace kernels
