// ROI pooling: the maxima of a grid of windows over each of an image's boxes.
#pragma once

namespace kernels {

template <class T> struct RegionPooler {
    long images;
    long boxes; // of each image
    long channels;
    long height;
    long width;
    long rows; // of the grid
    long columns;

    // A box's corners are its left, top, right and bottom, which the scale turns into pixels.
    // `places` gets the pixel of each maximum, or -1 for a window that lies outside the image.
    void forward(const T *pixels, const T *corners, double scale, T *maxima, T *places) const;
    // It adds to the pixels' gradient.
    void backward(const T *dy, const T *places, T *gradient) const;
};

} // namespace kernels
