"""Where a convolution's or a pooling's window stands along each axis, in numpy's order."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from cntk_env.models.convert.call import Call, Unsupported

Dim = Any  # an int, or what a target has for a size that is known only at run time
ANY_SIZE = 10007  # stands in for a free size where the answer does not depend on it


@dataclass(frozen=True)
class Window:
    kernel: int
    stride: int
    dilation: int
    is_padded: bool  # so that a stride of 1 keeps the size
    lower: int  # otherwise, by this much
    upper: int
    rounds_up: bool

    @property
    def reach(self) -> int:
        return (self.kernel - 1) * self.dilation + 1

    def count(self, size: Dim) -> Dim:
        """Counts its places."""
        room = size - 1 if self.is_padded else size + (self.lower + self.upper - self.reach)
        return (room + (self.stride - 1) * self.rounds_up) // self.stride + 1

    def padding(self, size: Dim) -> tuple[Dim, Dim]:
        """Gives what it needs before and after. What is negative is never looked at."""
        if not isinstance(size, int) and self.stride <= 1 + self.is_padded:
            size = ANY_SIZE  # which is odd, and so needs the most padding at a stride of 2
        if not isinstance(size, int) and not self.is_padded and not self.rounds_up:
            return self.lower, self.upper
        last = (self.count(size) - 1) * self.stride
        before: Dim = self.lower
        if self.is_padded:  # CNTK centres the places in the input
            spare = size - 1 - last
            before = (self.reach - 1) // 2 - (
                int(spare / 2) if isinstance(spare, int) else spare // 2
            )
        after = last + self.reach - size - before
        return before, max(after, 0) if isinstance(after, int) else after


SINGLE = Window(1, 1, 1, False, 0, 0, False)


def windows(attributes: dict[str, Any], kernel: Sequence[int], rank: int) -> list[Window]:
    """The kernel is in a file's order. Along an axis that it lacks, the window has size 1."""

    def each(name: str, otherwise: int) -> list[int]:
        given = [*attributes.get(name, [otherwise])]
        given += given[-1:] * (len(kernel) - len(given))
        return [*map(int, given + [otherwise] * rank)][:rank][::-1]

    sizes = [*kernel, *[1] * rank][:rank][::-1]
    # Old files have -1 for the stride along the channels, which stands for all of them.
    strides = [x if x >= 0 else size for x, size in zip(each("strides", 1), sizes, strict=True)]
    columns = (
        strides,
        each("dilation", 1),
        each("autoPadding", 0),
        each("lowerPad", 0),
        each("upperPad", 0),
    )
    return [
        Window(
            size,
            stride,
            dilation,
            bool(is_padded),
            lower,
            upper,
            attributes.get("ceilOutDim", False),
        )
        for size, stride, dilation, is_padded, lower, upper in zip(sizes, *columns, strict=True)
    ]


def paddings(along: Sequence[Window], sizes: Sequence[Dim]) -> list[Dim]:
    """Lists them as ONNX does: all those before, and then all those after."""
    pairs = [window.padding(size) for window, size in zip(along, sizes, strict=True)]
    return [pair[side] for side in (0, 1) for pair in pairs]


def are_plain(pads: Sequence[Dim]) -> bool:
    """Tells whether they can be an attribute."""
    return all(isinstance(size, int) and size >= 0 for size in pads)


def is_idle(window: Window) -> bool:
    return (window.kernel, window.stride) == (1, 1) and window.padding(ANY_SIZE) == (0, 0)


def of_convolution(
    call: Call, kernel: Sequence[int | None], channels: Dim, groups: int
) -> list[Window]:
    """A dilation that was given as one number does not count along the channels."""
    along = windows(call.function.attributes, [size or 1 for size in kernel[::-1]], len(kernel))
    if len(along) > 1 and along[0].kernel * groups == channels:
        along[0] = replace(along[0], dilation=1)
    return along


def spans_the_channels(window: Window, channels: Dim, groups: int) -> bool:
    whole = replace(window, kernel=window.kernel * groups)
    return bool(
        whole.kernel == channels and whole.count(channels) == 1 and whole.padding(channels)[0] == 0
    )


def require_shared_weights(call: Call) -> None:
    if not all(call["sharing"]):
        raise Unsupported("it has other weights at each place, which only BrainScript can train")


def overhangs(along: Sequence[Window], sizes: Sequence[int | None]) -> list[tuple[int, int]]:
    """Gives how far a transposed convolution's windows reach past both ends of its result."""
    found = []
    for window, size in zip(along, sizes, strict=True):
        size = size or (ANY_SIZE - 1) * window.stride + (1 if window.is_padded else window.reach)
        before = window.padding(size)[0]
        covered = (window.count(size) - 1) * window.stride + window.reach
        found.append((before, covered - size - before))
    return found
