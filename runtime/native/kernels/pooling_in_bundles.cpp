// Pools small planes eight at a time. Their numbers are first interleaved, so that each vector has
// one place of each plane. Along a short row, vectors would be mostly empty.
#include "kernels/pooling_in_bundles.h"
#include "kernels/threads.h"
#include <limits>
#include <memory>

namespace kernels {
namespace {

using Vector = Lanes<float>;
constexpr ptrdiff_t BUNDLE = sizeof(Vector) / sizeof(float);

// Three rounds of interleaving the two halves transpose a square of eight.
void transpose(const float *from, ptrdiff_t from_step, float *to, ptrdiff_t to_step)
{
    Vector rows[BUNDLE];
#pragma GCC unroll 8
    for (ptrdiff_t i = 0; i < BUNDLE; i++)
        std::memcpy(&rows[i], from + i * from_step, sizeof(Vector));
#pragma GCC unroll 3
    for (int round = 0; round < 3; round++) {
        Vector mixed[BUNDLE];
#pragma GCC unroll 4
        for (ptrdiff_t i = 0; i < BUNDLE / 2; i++) {
            mixed[2 * i] = __builtin_shufflevector(rows[i], rows[i + 4], 0, 8, 1, 9, 2, 10, 3, 11);
            mixed[2 * i + 1] =
                __builtin_shufflevector(rows[i], rows[i + 4], 4, 12, 5, 13, 6, 14, 7, 15);
        }
#pragma GCC unroll 8
        for (ptrdiff_t i = 0; i < BUNDLE; i++)
            rows[i] = mixed[i];
    }
#pragma GCC unroll 8
    for (ptrdiff_t i = 0; i < BUNDLE; i++)
        std::memcpy(to + i * to_step, &rows[i], sizeof(Vector));
}

// Up to eight planes of one size, interleaved.
class Bundle {
    ptrdiff_t size;
    std::unique_ptr<float[]> room;
    float *numbers;

    template <class Square, class Single>
    void each_part(ptrdiff_t planes, Square square, Single single) const
    {
        vectorised([this, planes, square, single] {
            ptrdiff_t place = 0;
            for (; planes == BUNDLE && place + BUNDLE <= size; place += BUNDLE)
                square(place);
            for (; place < size; place++) {
                for (ptrdiff_t plane = 0; plane < planes; plane++)
                    single(plane * size + place, place * BUNDLE + plane);
            }
        });
    }

public:
    explicit Bundle(ptrdiff_t size) : size(size), room(new float[(size + 1) * BUNDLE]())
    {
        void *start = room.get();
        size_t bytes = (size + 1) * sizeof(Vector);
        numbers =
            static_cast<float *>(std::align(sizeof(Vector), size * sizeof(Vector), start, bytes));
    }

    Vector &operator[](ptrdiff_t place) const { return reinterpret_cast<Vector *>(numbers)[place]; }
    void clear() const { std::fill_n(numbers, size * BUNDLE, 0.F); }

    void read(const float *from, ptrdiff_t planes) const
    {
        each_part(
            planes,
            [this, from](ptrdiff_t at) {
                transpose(from + at, size, numbers + at * BUNDLE, BUNDLE);
            },
            [this, from](ptrdiff_t theirs, ptrdiff_t ours) { numbers[ours] = from[theirs]; });
    }

    void write(float *to, ptrdiff_t planes) const
    {
        each_part(
            planes,
            [this, to](ptrdiff_t at) { transpose(numbers + at * BUNDLE, BUNDLE, to + at, size); },
            [this, to](ptrdiff_t theirs, ptrdiff_t ours) { to[theirs] = numbers[ours]; });
    }
};

// The part of one window that lies inside the input.
struct Window {
    const Slide *axes;
    ptrdiff_t start[3];
    ptrdiff_t end[3];

    void move_to(int axis, ptrdiff_t number)
    {
        start[axis] = axes[axis].start_inside(number);
        end[axis] = axes[axis].end_inside(number);
    }

    template <class Meet> void each_place(Meet meet) const
    {
        for (ptrdiff_t layer = start[2]; layer < end[2]; layer++) {
            for (ptrdiff_t line = start[1]; line < end[1]; line++) {
                ptrdiff_t row = (layer * axes[1].in + line) * axes[0].in;
                for (ptrdiff_t place = row + start[0]; place < row + end[0]; place++)
                    meet(place);
            }
        }
    }

    float divisor(bool counts_padding) const
    {
        ptrdiff_t inside = (end[0] - start[0]) * (end[1] - start[1]) * (end[2] - start[2]);
        ptrdiff_t whole = axes[0].kernel * axes[1].kernel * axes[2].kernel;
        return static_cast<float>(counts_padding ? whole : inside);
    }
};

// Calls work with each window and its number.
template <class Work> void each_window(const Windows &windows, Work work)
{
    vectorised([&] {
        const Slide axes[] = {windows.axes[0], windows.axes[1], windows.axes[2]};
        Window window{axes, {}, {}};
        ptrdiff_t number = 0;
        for (ptrdiff_t layer = 0; layer < axes[2].out; layer++) {
            window.move_to(2, layer);
            for (ptrdiff_t line = 0; line < axes[1].out; line++) {
                window.move_to(1, line);
                for (ptrdiff_t across = 0; across < axes[0].out; across++) {
                    window.move_to(0, across);
                    work(window, number++);
                }
            }
        }
    });
}

// One thread's room.
struct Room {
    Bundle x, y, dx, dy;
};

// Calls work with a room, the first of some planes, and their number.
template <class Work>
void each_bundle(const Windows &windows, ptrdiff_t batch, bool has_gradients, Work work)
{
    ptrdiff_t planes = batch * windows.channels;
    ptrdiff_t bundles = pieces_in(planes, BUNDLE);
    ptrdiff_t in = windows.product(&Slide::in);
    ptrdiff_t out = windows.product(&Slide::out);
    ptrdiff_t groups = groups_for(bundles, BUNDLE * in);
    std::vector<Room> rooms; // made here, since a thread must not throw
    rooms.reserve(groups);
    for (ptrdiff_t group = 0; group < groups; group++)
        rooms.push_back(
            {Bundle(in), Bundle(out), Bundle(has_gradients * in), Bundle(has_gradients * out)});
    side_by_side(groups, WORTH_THREADS, [&](ptrdiff_t group) {
        for (ptrdiff_t n = group * bundles / groups; n < (group + 1) * bundles / groups; n++)
            work(rooms[group], n * BUNDLE, std::min(BUNDLE, planes - n * BUNDLE));
    });
}

} // namespace

bool suits_bundles(const Windows &windows, ptrdiff_t batch)
{
    constexpr ptrdiff_t LONGEST_ROW = 64; // of windows
    constexpr ptrdiff_t LARGEST_PLANE = 8192;
    return instructions() >= Instructions::AVX2 && batch * windows.channels >= BUNDLE &&
           windows.axes[0].out <= LONGEST_ROW && windows.product(&Slide::in) <= LARGEST_PLANE;
}

void forward_in_bundles(const Pooler<float> &pooler, ptrdiff_t batch, const float *x, float *y)
{
    const Windows &windows = pooler.windows;
    each_bundle(windows, batch, false, [&](const Room &room, ptrdiff_t first, ptrdiff_t planes) {
        room.x.read(x + first * windows.product(&Slide::in), planes);
        each_window(windows, [&](const Window &window, ptrdiff_t number) {
            Vector result = {};
            if (pooler.is_max) {
                result -= std::numeric_limits<float>::infinity();
                window.each_place(
                    [&](ptrdiff_t at) { result = result < room.x[at] ? room.x[at] : result; });
            } else {
                window.each_place([&](ptrdiff_t at) { result += room.x[at]; });
                result /= window.divisor(pooler.counts_padding);
            }
            room.y[number] = result;
        });
        room.y.write(y + first * windows.product(&Slide::out), planes);
    });
}

void backward_in_bundles(const Pooler<float> &pooler, ptrdiff_t batch, const float *y,
                         const float *dy, const float *x, float *dx, bool adds)
{
    const Windows &windows = pooler.windows;
    each_bundle(windows, batch, true, [&](const Room &room, ptrdiff_t first, ptrdiff_t planes) {
        ptrdiff_t in_at = first * windows.product(&Slide::in);
        ptrdiff_t out_at = first * windows.product(&Slide::out);
        adds ? room.dx.read(dx + in_at, planes) : room.dx.clear();
        room.dy.read(dy + out_at, planes);
        if (pooler.is_max) {
            room.x.read(x + in_at, planes);
            room.y.read(y + out_at, planes);
        }
        each_window(windows, [&](const Window &window, ptrdiff_t number) {
            Vector owed = room.dy[number];
            if (!pooler.is_max) {
                owed /= window.divisor(pooler.counts_padding);
                return window.each_place([&](ptrdiff_t at) { room.dx[at] += owed; });
            }
            Vector maximum = room.y[number];
            window.each_place([&](ptrdiff_t at) {
                auto has_it = room.x[at] >= maximum;
                room.dx[at] += has_it ? owed : 0;
                owed = has_it ? 0 : owed;
            });
        });
        room.dx.write(dx + in_at, planes);
    });
}

} // namespace kernels
