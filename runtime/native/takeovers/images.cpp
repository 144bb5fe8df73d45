// The image reader's transforms. `scale` chooses the side to fit as if its target were square, and
// pads with the pixels that a crop has cut off. `color` takes a crop's rows to follow each other in
// memory. `mean` leaves out a mean of another size.
#include "abi/images.h"
#include "takeovers/support.h"

namespace {

int scaled(int side, int to, int from)
{
    return std::max(1, static_cast<int>(__builtin_round(static_cast<double>(side) * to / from)));
}

// Keeps the image's proportions. The side that CNTK chooses comes first, for the sake of its
// rounding.
cv::Size fitted(const cv::Mat &image, const cv::Size &target, bool covers)
{
    cv::Size by_width(target.width, scaled(image.rows, target.width, image.columns));
    cv::Size by_height(scaled(image.columns, target.height, image.rows), target.height);
    auto serves = [&](const cv::Size &size) {
        if (covers)
            return size.width >= target.width && size.height >= target.height;
        return size.width <= target.width && size.height <= target.height;
    };
    bool prefers_width = covers ? image.columns < image.rows : image.columns > image.rows;
    return serves(by_width) && (prefers_width || !serves(by_height)) ? by_width : by_height;
}

void crop_centre(cv::Mat &image, const cv::Size &size)
{
    image.data += (image.rows - size.height) / 2 * image.steps[0];
    image.data += (image.columns - size.width) / 2 * image.steps[1];
    if (image.columns != size.width)
        image.flags &= ~cv::Mat::CONTINUOUS;
    image.rows = size.height;
    image.columns = size.width;
}

// Each image is decoded for one sample alone, so the rest of its memory is free to be overwritten.
void close_up_rows(cv::Mat &image)
{
    size_t bytes = image.columns * image.steps[1];
    for (int row = 1; row < image.rows; row++)
        std::memmove(image.data + row * bytes, image.data + row * image.steps[0], bytes);
    image.steps[0] = bytes;
    image.flags |= cv::Mat::CONTINUOUS;
}

} // namespace

namespace CNTK {

void ScaleTransformer::Apply(unsigned char view, cv::Mat &image, int place)
{
    const Settings &given = settings();
    if (given.mode == FILL)
        return cntks<&ScaleTransformer::Apply>(this, view, image, place);
    cv::Size target(static_cast<int>(given.width), static_cast<int>(given.height));
    cv::resize(image, fitted(image, target, given.mode == CROP), given.interpolation);
    if (given.mode == CROP)
        crop_centre(image, target);
    else
        cv::pad(image, target, given.border, given.pad_value);
}

void MeanTransformer::Apply(unsigned char view, cv::Mat &image, int place)
{
    const cv::Mat &given = mean();
    bool fits = given.rows == image.rows && given.columns == image.columns &&
                given.channels() == image.channels();
    if (given.data && !fits) {
        refuse({},
               "the mean image has the shape (%d, %d, %d), but is to be taken from one of (%d, %d, "
               "%d)",
               given.channels(), given.rows, given.columns, image.channels(), image.rows,
               image.columns);
    }
    cntks<&MeanTransformer::Apply>(this, view, image, place);
}

void ColorTransformer::Apply(unsigned char view, cv::Mat &image, int place)
{
    if (image.holds_floats() && (image.flags & cv::Mat::CONTINUOUS) == 0) // others are copied
        close_up_rows(image);
    cntks<&ColorTransformer::Apply>(this, view, image, place);
}

} // namespace CNTK
