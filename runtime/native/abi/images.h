// The image reader's transforms, and what they use of OpenCV 3.1.
#pragma once
#include "layout.h"
#include "original.h"

namespace cv {

// These are only the first of its fields. An image can be a view of part of another.
struct Mat {
    static constexpr int CONTINUOUS = 1 << 14;

    int flags;
    int rank;
    int rows;
    int columns;
    unsigned char *data;
    const void *other_pointers[6];
    size_t *steps; // in bytes: from row to row, and from pixel to pixel

    int channels() const { return ((flags >> 3) & 511) + 1; }
    bool holds_floats() const { return (flags & 7) == 5; }
};

// How OpenCV's functions take an image.
struct Argument {
    static constexpr int READ = 0x1010000;
    static constexpr int WRITTEN = 0x2010000;

    int use;
    Mat *image;
    int size[2] = {};
};

// Its copy constructor makes it a type that is passed by its address.
struct Size {
    int width;
    int height;

    Size(int width, int height) : width(width), height(height) {}
    Size(const Size &other) : width(other.width), height(other.height) {} // NOLINT
};

inline void resize(Mat &image, const Size &size, int interpolation)
{
    using Resize = void(const Argument &, const Argument &, Size, double, double, int);
    static auto *own =
        reinterpret_cast<Resize *>(optional_function(layout::OPENCV, layout::OPENCV_RESIZE));
    own({Argument::READ, &image}, {Argument::WRITTEN, &image}, size, 0, 0, interpolation);
}

// Centres the image in that size. The border does not come from an image that this is part of.
inline void pad(Mat &image, const Size &size, int border, double value)
{
    constexpr int ISOLATED = 16;
    using Pad = void(const Argument &, const Argument &, int, int, int, int, int, const double *);
    static auto *own =
        reinterpret_cast<Pad *>(optional_function(layout::OPENCV, layout::OPENCV_PAD));
    int rows = size.height - image.rows;
    int columns = size.width - image.columns;
    double values[4] = {value, value, value};
    own({Argument::READ, &image}, {Argument::WRITTEN, &image}, rows / 2, rows - rows / 2,
        columns / 2, columns - columns / 2, border | ISOLATED, values);
}

} // namespace cv

namespace CNTK {

struct ScaleTransformer {
    enum Mode { FILL, CROP, PAD };

    struct Settings {
        size_t width;
        size_t height;
        size_t channels;
        Mode mode;
        int interpolation;
        int border;
        int pad_value;
    };

    void Apply(unsigned char view, cv::Mat &image, int place);
    const Settings &settings() const
    {
        return layout::field_of<Settings>(this, layout::TRANSFORMER_SETTINGS);
    }
};

struct MeanTransformer {
    void Apply(unsigned char view, cv::Mat &image, int place);
    const cv::Mat &mean() const
    {
        return layout::field_of<cv::Mat>(this, layout::TRANSFORMER_SETTINGS);
    }
};

struct ColorTransformer {
    void Apply(unsigned char view, cv::Mat &image, int place);
};

} // namespace CNTK
