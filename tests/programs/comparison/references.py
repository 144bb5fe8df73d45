"""Runs a drawn operation's reference in PyTorch, in float64, in the graph that graphs.py builds."""

import torch
from graphs import gradient_from_above


def _in_a_recurrence(operation, lengths, inputs, weights):
    firsts, results = [], []
    starts = {sum(lengths[:number]) for number in range(len(lengths))}
    for step in range(sum(lengths)):
        earlier = torch.zeros(()) if step in starts else results[-1].mean()
        given = [each[step : step + 1] for each in inputs]
        firsts.append(given[0] + (earlier - earlier.detach()))
        results.append(operation.in_torch(firsts[-1], *given[1:], *weights))
    return torch.cat(firsts), torch.cat(results)


def _leaf(array):
    return torch.tensor(array, dtype=torch.float64, requires_grad=True)


def run(operation):
    right = {}
    for batch, (lengths, arrays) in enumerate(operation.batches):
        inputs, weights = [*map(_leaf, arrays)], [*map(_leaf, operation.weights)]
        if operation.form.axes == "recurrence":
            first, result = _in_a_recurrence(operation, lengths, inputs, weights)
        else:
            first, result = inputs[0], operation.in_torch(*inputs, *weights)
        right[f"y of batch {batch}"] = result.detach().numpy()
        wanted = {f"dx{n}": x for n, x in enumerate(inputs) if n not in operation.fixed}
        wanted |= {f"dw{n}": weight for n, weight in enumerate(weights)}
        if not wanted:
            continue
        if operation.is_shared:
            other = first.reshape(len(first), -1).sum(1) * operation.other_share
            result = result + other.reshape((-1,) + (1,) * (result.ndim - 1))
        total = (result * torch.tensor(gradient_from_above(result.shape))).sum()
        total = total + sum(
            leaf[None][:0].sum() for leaf in wanted.values()
        )  # an unused one gets 0
        gradients = torch.autograd.grad(total, [*wanted.values()])
        for name, gradient in zip(wanted, gradients):
            right[f"{name} of batch {batch}"] = gradient.numpy()
    return right
