// Applies a function at each place of some tensors, on all threads.
#include "kernels/functions.h"
#include "kernels/tensors.h"

namespace kernels {

static void gather(const float *numbers, ptrdiff_t step, ptrdiff_t count, float *room)
{
    if (step == 0)
        vector_loop(count, [=, only = *numbers](ptrdiff_t i) { room[i] = only; });
    else
        vector_loop(count, [=](ptrdiff_t i) { room[i] = numbers[i * step]; });
}

Gathered::Gathered(const Place &place, const Axes &axes, ptrdiff_t count)
    : arguments(place.arguments)
{
    for (int i = 0; i < axes.arity; i++) {
        if (axes.argument_steps[i][0] == 1)
            continue;
        gather(arguments[i], axes.argument_steps[i][0], count, room[i]);
        arguments[i] = room[i];
    }
}

void map_band(const Operation &operation, const Place &place, ptrdiff_t length, ptrdiff_t height)
{
    const Axes &axes = operation.kept;
    Rows rows{length, height, {}, height > 1 ? axes.result_steps[1] : 0};
    bool lie_side_by_side = true;
    for (int i = 0; i < axes.arity; i++) {
        lie_side_by_side &= axes.argument_steps[i][0] == 1 || length == 1;
        rows.argument_steps[i] = height > 1 ? axes.argument_steps[i][1] : 0;
    }
    if (lie_side_by_side)
        return operation.function.loop(rows, place.arguments, place.out, operation.blend);
    for (ptrdiff_t row = 0; row < height; row++) {
        for (ptrdiff_t start = 0; start < length; start += PIECE) {
            Place piece = place.along(axes, 1, row).along(axes, 0, start);
            ptrdiff_t count = std::min(PIECE, length - start);
            Gathered gathered(piece, axes, count);
            operation.function.loop({count}, gathered.arguments, piece.out, operation.blend);
        }
    }
}

bool map_elements(const Operation &operation)
{
    const Axes &axes = operation.kept;
    if (axes.rank == 0 || axes.result_steps[0] != 1)
        return false;
    ptrdiff_t length = axes.size(0);
    ptrdiff_t height = axes.size(1);
    if (length == 0)
        return true;
    if (axes.rank == 1 && length <= PIECE) { // a small model consists of these
        map_band(operation, operation.start, length, 1);
        return true;
    }

    // A task is a piece of one long row, or else a band of short rows.
    ptrdiff_t pieces = pieces_in(length, PIECE);
    ptrdiff_t band_height = std::max(ptrdiff_t{1}, PIECE / length);
    ptrdiff_t bands = pieces_in(height, band_height);
    ptrdiff_t tasks = pieces * bands * axes.count(2);
    side_by_side(tasks, axes.count() * operation.function.effort, [&](ptrdiff_t task) {
        ptrdiff_t start = task % pieces * PIECE;
        ptrdiff_t first_row = task / pieces % bands * band_height;
        Place layer = operation.start.at(axes, task / pieces / bands, 2).along(axes, 0, start);
        map_band(operation, layer.along(axes, 1, first_row), std::min(PIECE, length - start),
                 std::min(band_height, height - first_row));
    });
    return true;
}

void exponentiate(ptrdiff_t count, float *numbers)
{
    in_pieces(count, [&](ptrdiff_t start, ptrdiff_t length) {
        loop_of<functions::exponential>({length}, {numbers + start}, numbers + start, {});
    });
}

void fill(ptrdiff_t count, float *numbers, float value)
{
    in_groups(count, 1, [&](ptrdiff_t start, ptrdiff_t length) {
        vector_loop(length, [=](ptrdiff_t i) { numbers[start + i] = value; });
    });
}

} // namespace kernels
