"""What a module needs beside PyTorch's own functions. It gets a copy of those that it calls."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional as F


def frozen(layer: nn.Module, *names: str) -> nn.Module:
    """Makes buffers of those weights, which do not train."""
    for name in names:
        weight = getattr(layer, name).detach()
        delattr(layer, name)
        layer.register_buffer(name, weight)
    return layer


def averaged(layer: nn.Module, time_constant: float) -> nn.Module:
    """Lets a batch normalisation's statistics fade over that many samples."""
    layer.time_constant = time_constant
    layer.register_forward_pre_hook(set_momentum)
    return layer


def set_momentum(layer: nn.Module, inputs: tuple[Tensor]) -> None:
    layer.momentum = -math.expm1(-len(inputs[0]) / layer.time_constant)


def counted(layer: nn.Module, time_constant: float) -> nn.Module:
    """Lets the first batch set a batch normalisation's statistics.

    They then fade over that many samples, or never if that is negative.
    """
    layer.time_constant = time_constant
    layer.register_buffer("samples", torch.zeros(()))
    layer.register_forward_pre_hook(count_samples)
    return layer


def count_samples(layer: nn.Module, inputs: tuple[Tensor]) -> None:
    if layer.training:
        earlier, new = layer.samples.item(), len(inputs[0])
        if earlier and layer.time_constant > 0:
            set_momentum(layer, inputs)
        else:
            layer.momentum = new / (earlier + new)
        layer.samples += new


def look_up(table: nn.Embedding, ids: Tensor) -> Tensor:
    """A negative id gives zeros."""
    return table(ids.clamp(min=0)) * (ids >= 0).unsqueeze(-1)


def rows_at(table: Tensor, ids: Tensor) -> Tensor:
    """A negative id gives zeros."""
    is_real = (ids >= 0).reshape(ids.shape + (1,) * (table.dim() - 1))
    return table[ids.clamp(min=0)] * is_real


def one_hot(ids: Tensor, classes: int) -> Tensor:
    """An id outside the classes gives no True."""
    return ids.unsqueeze(-1) == torch.arange(classes, device=ids.device)


def hardmax(x: Tensor) -> Tensor:
    return one_hot(x.argmax(-1), x.shape[-1]).type_as(x)


def safe_log(x: Tensor) -> Tensor:
    """CNTK's logarithm is finite everywhere."""
    return torch.where(x < 1e-37, -85.1, x.clamp(min=1e-37).log())


def safe_sqrt(x: Tensor) -> Tensor:
    """CNTK's root of a negative number is 0."""
    return torch.where(x <= 0, 0, torch.where(x <= 0, 1, x).sqrt())


def safe_reciprocal(x: Tensor) -> Tensor:
    """In CNTK, 1 / 0 is 0."""
    return torch.where(x == 0, 0, torch.where(x == 0, 1, x).reciprocal())


def safe_power(base: Tensor, exponent: Tensor) -> Tensor:
    """In CNTK, a negative power of 0 is 0."""
    is_undefined = (base == 0) & (exponent < 0)
    return torch.where(is_undefined, 0, torch.where(is_undefined, 1, base) ** exponent)


def clip(x: Tensor, least: Tensor, most: Tensor) -> Tensor:
    """The limits get no gradient."""
    return torch.where(x < least, least.detach(), x.clamp(max=most.detach()))


def straight_through(x: Tensor) -> Tensor:
    """Gives the sign, with the gradient of a clip to -1 and 1."""
    clipped = x.clamp(-1, 1)
    return (x > 0).type_as(x) * 2 - 1 + (clipped - clipped.detach())


def cosine(a: Tensor, b: Tensor) -> Tensor:
    lengths = a.norm(dim=-1) * b.norm(dim=-1)
    return (a * b).sum(-1) * safe_reciprocal(lengths)


def mirrored(x: Tensor, axis: int, before: int, after: int, repeats_the_edge: bool) -> Tensor:
    edge, backwards = int(not repeats_the_edge), x.flip(axis)
    head = backwards.narrow(axis, x.shape[axis] - edge - before, before)
    return torch.cat([head, x, backwards.narrow(axis, edge, after)], axis)


def unpool(
    values: Tensor, source: Tensor, kernel: list[int], stride: list[int], pads: list[int]
) -> Tensor:
    """Puts each value where a pooling of the source finds its maximum.

    Of the windows that share a maximum, the last one leaves its value.
    """
    pool = [F.max_pool1d, F.max_pool2d, F.max_pool3d][len(kernel) - 1]
    padded = F.pad(source, pads, value=-math.inf)
    places = pool(padded, kernel, stride, return_indices=True)[1].flatten(2)
    numbers = torch.arange(1, places.shape[2] + 1, device=places.device)
    winners = torch.zeros_like(padded, dtype=torch.long).flatten(2)
    winners = winners.scatter_reduce(2, places, numbers.expand_as(places), "amax")
    placed = F.pad(values.flatten(2), [1, 0]).gather(2, winners).view_as(padded)
    return F.pad(placed, [-size for size in pads])


def pool_between(x: Tensor, axis: int, first: int, last: int, count: int) -> Tensor:
    """Gives the maxima of that many windows. One that lies outside the image gives 0."""
    width = torch.tensor(max(last - first + 1, 1), dtype=x.dtype) / count
    edges = torch.arange(count + 1, dtype=x.dtype) * width
    starts = (edges[:-1].floor() + first).clamp(0, x.shape[axis]).long().tolist()
    ends = (edges[1:].ceil() + first).clamp(0, x.shape[axis]).long().tolist()
    windows = [x.narrow(axis, a, b - a) for a, b in zip(starts, ends, strict=True)]
    return torch.stack([w.max(axis).values if w.numel() else w.sum(axis) for w in windows], axis)


def pool_regions(images: Tensor, boxes: Tensor, rows: int, columns: int) -> Tensor:
    """Each image has some boxes, as left, top, right and bottom."""
    corners = (boxes.sign() * (boxes.abs() + 0.5).floor()).long().tolist()
    pooled = [
        pool_between(pool_between(image, 1, top, bottom, rows), 2, left, right, columns)
        for image, own in zip(images, corners, strict=True)
        for left, top, right, bottom in own
    ]
    return torch.stack(pooled).unflatten(0, boxes.shape[:2])


def lengths_of(x: Tensor, *given: Tensor | None) -> Tensor:
    """Gives each sequence's length. With none given, they fill the batch."""
    lengths = torch.full((len(x),), x.shape[1], device=x.device)
    for each in given:
        if each is not None:
            lengths = lengths.minimum(torch.as_tensor(each, device=x.device))
    return lengths


def is_within(x: Tensor, lengths: Tensor) -> Tensor:
    """Tells for each step whether it is a real one, in a shape that broadcasts to x."""
    is_real = torch.arange(x.shape[1], device=x.device) < lengths.unsqueeze(1)
    return is_real.reshape(is_real.shape + (1,) * (x.dim() - 2))


def masked(x: Tensor, lengths: Tensor, filling: float = 0) -> Tensor:
    """Fills the padding, which otherwise holds numbers of no meaning."""
    return torch.where(is_within(x, lengths), x, filling)


def padded_to(x: Tensor, steps: int) -> Tensor:
    return F.pad(x, [0, 0] * (x.dim() - 2) + [0, steps - x.shape[1]])


def steps_at(x: Tensor, places: Tensor) -> Tensor:
    """Picks from each sequence one step, or a row of them."""
    items = torch.arange(len(x), device=x.device)
    return x[items if places.dim() == 1 else items.unsqueeze(1), places]


def last_step(x: Tensor, lengths: Tensor) -> Tensor:
    return steps_at(x, lengths - 1)


def reverse(x: Tensor, lengths: Tensor) -> Tensor:
    """Turns each sequence round. The padding stays at the end."""
    places = lengths.unsqueeze(1) - 1 - torch.arange(x.shape[1], device=x.device)
    return steps_at(x, places)


def past_value(x: Tensor, start: Tensor | float, steps: int = 1) -> Tensor:
    is_early = is_within(x, torch.tensor([steps], device=x.device))
    return torch.where(is_early, start, x.roll(steps, 1))


def future_value(x: Tensor, lengths: Tensor, start: Tensor | float, steps: int = 1) -> Tensor:
    return torch.where(is_within(x, lengths - steps), x.roll(-steps, 1), start)


def flagged_steps(flags: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
    """Lists the number of each step as often as its flag says, and counts them.

    Fractions add up.
    """
    wanted = masked(flags.detach(), lengths).cpu().double().cumsum(1)
    so_far = (wanted * (1 - torch.finfo(flags.dtype).eps)).ceil().long().to(flags.device)
    places = torch.arange(int(so_far.max()), device=flags.device).repeat(len(flags), 1)
    steps = torch.searchsorted(so_far, places, right=True)
    return steps.clamp(max=flags.shape[1] - 1), so_far[:, -1]


def placed_at(x: Tensor, places: Tensor, steps: int) -> Tensor:
    """Makes sequences of that many steps, with those of x at the places and else zeros."""
    items = torch.arange(len(x), device=x.device).unsqueeze(1)
    zeros = x.new_zeros(len(x), steps, *x.shape[2:])
    return zeros.index_put((items, places), x, accumulate=True)


def centred(x: Tensor, lengths: Tensor, stride: int) -> Tensor:
    """Moves each sequence to where a convolution's windows stand as for it alone."""
    x = padded_to(x, math.ceil(x.shape[1] / stride) * stride)
    shifts = (stride - 1) // 2 - (lengths - 1) % stride // 2
    places = torch.arange(x.shape[1], device=x.device) - shifts.unsqueeze(1)
    return steps_at(x, places).masked_fill(is_within(x, shifts), 0)


def on_real_steps(layer: nn.Module, x: Tensor, lengths: Tensor) -> Tensor:
    """Gives the layer all steps as one batch, without the padding."""
    is_real = is_within(x, lengths).reshape(x.shape[:2])
    return torch.zeros_like(x).index_put((is_real,), layer(x[is_real]))


def run_packed(
    layer: nn.Module, x: Tensor, lengths: Tensor, start: tuple[Tensor, Tensor] | None = None
) -> tuple[Tensor, Tensor]:
    """Runs a recurrent layer on the real steps. Gives its outputs and its last state."""
    packed = nn.utils.rnn.pack_padded_sequence(x, lengths.cpu(), True, enforce_sorted=False)
    outputs, state = layer(packed, start)
    return nn.utils.rnn.pad_packed_sequence(outputs, True, total_length=x.shape[1])[0], state
