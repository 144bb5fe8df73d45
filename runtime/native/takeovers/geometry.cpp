#include "takeovers/geometry.h"

using kernels::Slide;
using kernels::Windows;

namespace {

ptrdiff_t maps_along(const ConvolveGeometry &geometry, size_t axis)
{
    bool is_last = axis == rank_of(geometry.in) - 1;
    return is_last || rank_of(geometry.maps) > 1 ? size_along(geometry.maps, axis) : 1;
}

Slide slide_along(const ConvolveGeometry &geometry, size_t axis)
{
    Slide slide;
    slide.in = size_along(geometry.in, axis);
    slide.out = size_along(geometry.out, axis) / maps_along(geometry, axis);
    slide.kernel = size_along(geometry.kernel, axis);
    slide.stride = size_along(geometry.stride, axis);
    slide.dilation = size_along(geometry.dilation, axis);
    bool is_last = axis == rank_of(geometry.in) - 1;
    if (is_last && spans_the_channels(geometry.in, geometry.kernel, groups_of(geometry)))
        slide.dilation = 1;

    // CNTK centres the windows on the input.
    ptrdiff_t first_centre = (slide.in - (slide.out - 1) * slide.stride - 1) / 2;
    if (flag_along(geometry.is_padded, axis))
        slide.padding = (slide.span() - 1) / 2 - first_centre;
    else
        slide.padding = size_along(geometry.lower_padding, axis);
    return slide;
}

// Gives one slide for each axis, or none.
std::vector<Slide> slides_of(const ConvolveGeometry &geometry)
{
    std::vector<Slide> slides;
    for (size_t axis = 0; axis < rank_of(geometry.in); axis++) {
        bool is_last = axis == rank_of(geometry.in) - 1;
        if (!flag_along(geometry.is_shared, axis) || (maps_along(geometry, axis) > 1 && !is_last))
            return {};
        slides.push_back(slide_along(geometry, axis));
    }
    return slides;
}

// Leaves out the axes of a single number, but for the one axis that there must be.
std::vector<Slide> without_single_numbers(const std::vector<Slide> &slides)
{
    std::vector<Slide> kept;
    for (const Slide &slide : slides) {
        if (slide.in > 1 || slide.out > 1 || slide.kernel > 1)
            kept.push_back(slide);
    }
    if (kept.empty())
        kept.emplace_back();
    return kept;
}

} // namespace

std::optional<Windows> convolution_windows(const ConvolveGeometry &geometry)
{
    std::vector<Slide> slides = slides_of(geometry);
    if (slides.empty())
        return {};
    Windows windows;
    windows.groups = groups_of(geometry);
    windows.maps = maps_along(geometry, slides.size() - 1);
    Slide last = slides.back();
    bool is_whole = last.kernel == last.in && last.span() == last.in && last.padding == 0;
    if (last.out == 1 && (is_whole || windows.groups > 1)) {
        windows.channels = last.in;
        slides.pop_back();
    } else if (windows.groups > 1) {
        return {};
    }
    windows.axes = without_single_numbers(slides);
    return windows;
}

std::optional<Windows> pooling_windows(const ConvolveGeometry &geometry)
{
    std::vector<Slide> slides = slides_of(geometry);
    if (slides.empty())
        return {};
    // The last axes along which it does nothing are its channels.
    Windows windows;
    while (!slides.empty() && slides.back().kernel == 1 && slides.back().out == slides.back().in &&
           (slides.back().stride == 1 || slides.back().in == 1)) {
        windows.channels *= slides.back().in;
        slides.pop_back();
    }
    windows.axes = without_single_numbers(slides);
    return windows;
}

bool reaches_the_padding(const Windows &windows)
{
    return std::any_of(windows.axes.begin(), windows.axes.end(), [](const Slide &axis) {
        return axis.padding > 0 || axis.place(axis.out - 1, axis.kernel - 1) >= axis.in;
    });
}

bool cntk_would_pad_wrongly(const Windows &windows)
{
    auto skips_the_start = [](const Slide &axis) { return axis.padding < 0; };
    return std::any_of(windows.axes.begin(), windows.axes.end(), skips_the_start) ||
           (IS_BEFORE_2_7 && reaches_the_padding(windows));
}
