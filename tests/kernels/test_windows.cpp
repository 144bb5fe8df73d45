// Convolution and pooling, against a visit to each number of each window.
#include "checking.h"
#include "kernels/convolution.h"
#include "kernels/pooling.h"
#include "kernels/regions.h"

using namespace kernels;

namespace {

class ExactScratch final : public Scratch {
    std::vector<char> room;

public:
    void *holding(size_t bytes) override
    {
        room = std::vector<char>(bytes);
        return room.data();
    }
};

// Each window meets the input, though the padding can be negative.
Windows any_windows(long axes, long most_dilation)
{
    Windows windows;
    for (long number = 0; number < axes; number++) {
        Slide axis;
        axis.kernel = pick({1, 2, 2, 3, axes == 1 ? 9 : 3});
        axis.stride = pick({1, 1, 2, 2, 3});
        axis.dilation = integer(1, most_dilation);
        axis.padding = integer(-1, axis.kernel - 1) * pick({0, 1});
        axis.out = width_up_to(number == 0 ? 130 / axes / axes : 4);
        axis.in = std::max(1L, axis.place(axis.out - 1, integer(0, axis.kernel - 1)) + 1);
        windows.axes.push_back(axis);
    }
    return windows;
}

// Calls meet with each window, number of the kernel, and place, within one channel.
template <class Meet> void each_meeting(const Windows &windows, Meet meet)
{
    for (long window = 0; window < windows.product(&Slide::out); window++) {
        for (long k = 0; k < windows.product(&Slide::kernel); k++) {
            long place = 0;
            long step = 1;
            long window_left = window;
            long k_left = k;
            bool is_inside = true;
            for (const Slide &axis : windows.axes) {
                long at = window_left % axis.out * axis.stride +
                          k_left % axis.kernel * axis.dilation - axis.padding;
                is_inside = is_inside && at >= 0 && at < axis.in;
                place += at * step;
                step *= axis.in;
                window_left /= axis.out;
                k_left /= axis.kernel;
            }
            if (is_inside)
                meet(window, k, place);
        }
    }
}

template <class T> void convolving()
{
    Windows windows = any_windows(integer(1, 3), 2);
    windows.groups = integer(1, 2);
    long channels = pick({1, 3, 7});
    long maps = integer(1, 3);
    windows.channels = channels * windows.groups;
    windows.maps = maps * windows.groups;
    long batch = integer(1, 2);
    long in = windows.product(&Slide::in);
    long out = windows.product(&Slide::out);
    long kernel = windows.product(&Slide::kernel);
    bool adds = pick({0, 1}) == 1;
    std::vector<double> x = numbers(batch * windows.channels * in);
    std::vector<double> w = numbers(windows.maps * channels * kernel);
    std::vector<double> dy = numbers(batch * windows.maps * out);
    std::vector<double> y(dy.size());
    std::vector<double> dx(x.size(), adds ? 1 : 0);
    std::vector<double> dw(w.size(), adds ? 1 : 0);
    each_meeting(windows, [&](long window, long k, long place) {
        for (long plane = 0; plane < batch * windows.maps; plane++) {
            for (long channel = 0; channel < channels; channel++) {
                long at_x = (plane / maps * channels + channel) * in + place;
                long at_w = (plane % windows.maps * channels + channel) * kernel + k;
                y[plane * out + window] += x[at_x] * w[at_w];
                dx[at_x] += dy[plane * out + window] * w[at_w];
                dw[at_w] += dy[plane * out + window] * x[at_x];
            }
        }
    });

    std::vector<T> own_y(y.size(), 1);
    std::vector<T> own_dx(x.size(), 1);
    std::vector<T> own_dw(w.size(), 1);
    ExactScratch scratch;
    std::unique_ptr<Convolver<T>> convolver = unrolled_convolver<T>(windows);
    convolver->forward(batch, as<T>(x).data(), as<T>(w).data(), own_y.data(), scratch);
    convolver->backward_data(batch, as<T>(dy).data(), as<T>(w).data(), own_dx.data(), adds,
                             scratch);
    convolver->backward_weights(batch, as<T>(dy).data(), as<T>(x).data(), own_dw.data(), adds,
                                scratch);
    require_close("y", as<double>(own_y), y, 1e-5);
    require_close("dx", as<double>(own_dx), dx, 1e-5);
    require_close("dw", as<double>(own_dw), dw, 1e-5);
}

template <class T> void pooling()
{
    Pooler<T> pooler{any_windows(integer(1, 3), 1), pick({0, 1}) == 1, pick({0, 1}) == 1};
    Windows &windows = pooler.windows;
    windows.axes.resize(Pooler<T>::AXES);
    long in = windows.product(&Slide::in);
    long out = windows.product(&Slide::out);
    std::vector<std::vector<long>> places(out);
    each_meeting(windows, [&](long window, long, long place) { places[window].push_back(place); });
    long planes = pick({1, 3, 8, 11, 1 + 17000 / in});
    bool adds = pick({0, 1}) == 1;
    std::vector<double> x = few_values(planes * in);
    std::vector<double> dy = numbers(planes * out);
    std::vector<double> y(dy.size());
    std::vector<double> dx(x.size(), adds ? 1 : 0);
    std::vector<double> unpooled(x.size());
    for (long at = 0; at < planes * out; at++) {
        const std::vector<long> &own = places[at % out];
        long start = at / out * in;
        auto is_less = [&](long a, long b) { return x[start + a] < x[start + b]; };
        long best = start + *std::max_element(own.begin(), own.end(), is_less);
        unpooled[best] = dy[at];
        auto size = static_cast<double>(pooler.counts_padding ? windows.product(&Slide::kernel)
                                                              : own.size());
        for (long place : own) {
            double weight = pooler.is_max ? static_cast<double>(start + place == best) : 1 / size;
            y[at] += weight * x[start + place];
            dx[start + place] += weight * dy[at];
        }
    }

    std::vector<T> own_y(y.size(), 1);
    std::vector<T> own_dx(x.size(), 1);
    pooler.forward(planes, as<T>(x).data(), own_y.data());
    pooler.backward(planes, own_y.data(), as<T>(dy).data(), as<T>(x).data(), own_dx.data(), adds);
    require_close("y", as<double>(own_y), y, 1e-6);
    require_close("dx", as<double>(own_dx), dx, 1e-6);
    pooler.unpool(planes, as<T>(dy).data(), as<T>(x).data(), own_dx.data());
    require_close("the unpooled values", as<double>(own_dx), unpooled, 0);
}

// With a grid of one window, the result is the maximum of the part of the box inside the image.
void regions()
{
    RegionPooler<double> pooler{
        integer(1, 2), 3, pick({1, 40}), integer(1, 15), integer(1, 15), 1, 1};
    long plane = pooler.height * pooler.width;
    std::vector<double> pixels = numbers(pooler.images * pooler.channels * plane);
    std::vector<double> corners;
    std::vector<double> right;
    std::vector<double> right_gradient(pixels.size());
    for (long box = 0; box < pooler.images * pooler.boxes; box++) {
        long left = integer(-4, 15);
        long top = integer(-4, 15);
        long size = integer(0, 9);
        for (long corner : {left, top, left + size, top + size})
            corners.push_back(static_cast<double>(corner) * 2);
        for (long channel = 0; channel < pooler.channels; channel++) {
            long start = (box / pooler.boxes * pooler.channels + channel) * plane;
            long best = -1;
            for (long i = 0; i < plane; i++) {
                long across = i % pooler.width - left;
                long down = i / pooler.width - top;
                bool is_inside = std::min(across, down) >= 0 && std::max(across, down) <= size;
                if (is_inside && (best < 0 || pixels[start + i] > pixels[best]))
                    best = start + i;
            }
            right.push_back(best < 0 ? 0 : pixels[best]);
            if (best >= 0)
                right_gradient[best] += right.back();
        }
    }
    std::vector<double> maxima(right.size());
    std::vector<double> places(right.size());
    std::vector<double> gradient(pixels.size());
    pooler.forward(pixels.data(), corners.data(), 0.5, maxima.data(), places.data());
    pooler.backward(maxima.data(), places.data(), gradient.data());
    require_close("the maxima", maxima, right, 0);
    require_close("the gradient", gradient, right_gradient, 0);
}

const Test TESTS[] = {{"convolving floats", convolving<float>, 60},
                      {"convolving doubles", convolving<double>, 20},
                      {"pooling floats", pooling<float>, 120},
                      {"pooling doubles", pooling<double>, 40},
                      {"regions", regions, 30}};

} // namespace
