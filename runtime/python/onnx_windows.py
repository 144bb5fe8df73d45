"""The rules for ONNX's convolutions, poolings and normalisations."""

from .onnx_graph import rule

MYPY = False
if MYPY:
    from typing import Any, List

    from .onnx_graph import Node


def _image_sizes(node):
    # type: (Node) -> List[Any]
    node.expect(len(node.shape()) > 2)
    return node.shape()[2:]


def _for_each_axis(node, name, default):
    # type: (Node, str, int) -> List[int]
    rank = len(_image_sizes(node)) * (2 if name == "pads" else 1)
    values = node.get(name, []) or [default] * rank
    node.expect(len(values) == rank and min(values) >= default, "its %s do not fit" % name)
    return values


def _spans(node, kernel):
    # type: (Node, List[Any]) -> List[int]
    node.expect(len(kernel) == len(_image_sizes(node)) and None not in kernel and min(kernel) > 0)
    return [(size - 1) * gap + 1 for size, gap in zip(kernel, _for_each_axis(node, "dilations", 1))]


def _mode(node):
    # type: (Node) -> str
    mode = str(node.get("auto_pad", "NOTSET").upper())
    node.expect(
        mode in ("NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER"), "it has an unknown auto_pad"
    )
    return mode


def _split(totals, is_more_at_the_end):
    # type: (List[int], bool) -> List[int]
    less, more = [each // 2 for each in totals], [each - each // 2 for each in totals]
    return less + more if is_more_at_the_end else more + less


def _slide(node, kernel):
    # type: (Node, List[Any]) -> List[Any]
    """Gives the sizes of the result. CNTK swaps the sides of auto_pad, so it is given numbers."""
    sizes, strides, spans = (
        _image_sizes(node),
        _for_each_axis(node, "strides", 1),
        _spans(node, kernel),
    )
    pads, mode = _for_each_axis(node, "pads", 0), _mode(node)
    if mode.startswith("SAME"):
        totals = []
        for size, stride, span in zip(sizes, strides, spans):
            node.expect(size or stride == 1, "CNTK lacks auto_pad with strides along an open size")
            totals.append(max(span - 1 - ((size or 1) - 1) % stride, 0))
        pads = _split(totals, mode == "SAME_UPPER")
        if pads[: len(sizes)] != pads[len(sizes) :] or spans != kernel or None in sizes:
            del node.attributes["auto_pad"]
            node.set("pads", pads)
        else:
            node.set("kernel_shape", kernel)

    is_rounded_up, result = node.take("ceil_mode", 0), []
    for axis, size in enumerate(sizes):
        room = (size or 0) + pads[axis] + pads[len(sizes) + axis] - spans[axis]
        count = room // strides[axis] + 1
        has_no_rest = strides[axis] == 1 or (size and room % strides[axis] == 0)
        is_past_the_end = size and count * strides[axis] >= size + pads[axis]
        node.expect(not is_rounded_up or has_no_rest or is_past_the_end, "CNTK lacks ceil_mode=1")
        result.append(size and count)
    return result


def _with_bias(node, result):
    # type: (Node, str) -> List[Any]
    if not node.has(2):
        return node.become(result)
    axes = list(range(1, len(node.shape()) - 1))
    return node.become(node.add("Add", result, node.add("Unsqueeze", node.inputs[2], axes=axes)))


def _kernel(node, input_channels, output_channels):
    # type: (Node, Any, Any) -> List[Any]
    kernel = node.shape(1)[2:]
    node.expect(node.get("kernel_shape", kernel) == kernel and node.shape()[1] == input_channels)
    node.expect(not node.has(2) or node.shape(2) == [output_channels])
    return kernel


def _weights_shape(node):
    # type: (Node) -> List[int]
    shape = node.shape(1)
    node.expect(len(shape) == len(_image_sizes(node)) + 2 and None not in shape)
    return shape


@rule("Conv", 2, 3)
def convolution(node):
    # type: (Node) -> List[Any]
    (filters, depth), groups = _weights_shape(node)[:2], node.get("group", 1)
    node.expect(groups > 0 and filters % groups == 0)
    sizes = _slide(node, _kernel(node, depth * groups, filters))
    if node.has(2) and len(sizes) != 2:  # CNTK shapes the bias for two axes
        return _with_bias(node, node.add("Conv", *node.inputs[:2], **node.attributes))
    return [node.shape()[0], filters] + sizes


@rule("ConvTranspose", 2, 3)
def transposed_convolution(node):
    # type: (Node) -> List[Any]
    """CNTK gets it right without pads, so that result is cut to size."""
    (depth, filters), sizes = _weights_shape(node)[:2], _image_sizes(node)
    kernel, strides, rank = (
        _kernel(node, depth, filters),
        _for_each_axis(node, "strides", 1),
        len(sizes),
    )
    node.expect(node.get("group", 1) == 1, "CNTK lacks a group other than 1")
    node.expect(_spans(node, kernel) == kernel, "CNTK lacks dilations")
    node.expect(None not in sizes, "CNTK lacks it for an open size")
    whole = [(size - 1) * stride + span for size, stride, span in zip(sizes, strides, kernel)]
    longer = [size + more for size, more in zip(whole, _for_each_axis(node, "output_padding", 0))]
    pads, mode, wanted = _for_each_axis(node, "pads", 0), _mode(node), node.get("output_shape", [])
    if mode.startswith("SAME") and not wanted:
        wanted = [size * stride for size, stride in zip(sizes, strides)]
    if wanted:
        node.expect(len(wanted) in (rank, rank + 2))
        totals = [max(size - each, 0) for size, each in zip(longer, wanted[-rank:])]
        starts = _split(totals, mode == "SAME_UPPER")[:rank]
        ends = [start + size for start, size in zip(starts, wanted[-rank:])]
    else:
        starts, ends = pads[:rank], [size - each for size, each in zip(longer, pads[rank:])]

    is_plain = not any(starts) and ends == whole == longer and not wanted and mode == "NOTSET"
    if is_plain and (rank == 2 or not node.has(2)):
        node.set("pads", pads)
        return [node.shape()[0], filters] + whole
    node.expect(all(0 <= start < end for start, end in zip(starts, ends)))
    result = node.add("ConvTranspose", *node.inputs[:2], strides=strides)
    lacking = [max(end - size, 0) for end, size in zip(ends, whole)]
    if any(lacking):
        result = node.add("Pad", result, pads=[0] * (rank + 4) + lacking)
    axes = list(range(2, rank + 2))
    return _with_bias(node, node.add("Slice", result, axes=axes, starts=starts, ends=ends))


@rule("AveragePool MaxPool")
def pooling(node):
    # type: (Node) -> List[Any]
    kernel = node.get("kernel_shape", [])
    sizes = _slide(node, kernel)
    node.expect(set(node.take("dilations", [])) <= {1}, "CNTK lacks dilations")
    is_narrow = all(pad < size for pad, size in zip(node.get("pads", []), 2 * kernel))
    node.expect(is_narrow, "its pads are as wide as its kernel")
    node.get("storage_order" if node.operator == "MaxPool" else "count_include_pad", 0)
    return node.shape()[:2] + sizes


@rule("GlobalAveragePool GlobalMaxPool")
def global_pooling(node):
    # type: (Node) -> List[Any]
    sizes = _image_sizes(node)
    if len(sizes) == 2 and None not in sizes:
        return node.shape()[:2] + [1, 1]
    operator = "ReduceMax" if "Max" in node.operator else "ReduceMean"
    return node.become(node.add(operator, node.inputs[0], axes=list(range(2, len(sizes) + 2))))


@rule("BatchNormalization", 5)
def batch_normalisation(node):
    # type: (Node) -> List[Any]
    node.require("training_mode", 0)
    node.allow(momentum=0.9)
    node.former("is_test", 0)
    shape, epsilon = node.shape(), node.get("epsilon", 1e-5)
    wanted = shape[1:2] if node.former("spatial", 1) else shape[1:]
    node.expect(wanted and all(node.shape(place) == wanted for place in range(1, 5)))
    if not wanted[1:]:
        return shape
    x, scale, bias, mean, variance = node.inputs
    spread = node.add("Sqrt", node.add("Add", variance, node.constant(epsilon)))
    scaled = node.add("Mul", node.add("Sub", x, mean), node.add("Div", scale, spread))
    return node.become(node.add("Add", scaled, bias))


@rule("LRN")
def local_normalisation(node):
    # type: (Node) -> List[Any]
    node.allow(alpha=1e-4, beta=0.75, bias=1.0)
    node.expect(len(node.shape()) == 4, "CNTK has it only for images with two axes")
    size = node.get("size", 0)
    node.expect(size > 0 and size % 2, "CNTK lacks size=%d" % size)
    return node.shape()


@rule("MeanVarianceNormalization")
def standardisation(node):
    # type: (Node) -> List[Any]
    """CNTK takes each sample alone, where ONNX takes the batch together."""
    x, axes = node.inputs[0], node.axes(node.get("axes", [0, 2, 3]))
    if node.graph.is_by_cntk and node.version == 9:
        return node.shape()
    if node.version < 9:
        node.require("normalize_variance", 1)
        axes = [
            each for each in range(len(node.shape())) if each != 1 or node.get("across_channels", 0)
        ]
    centred = node.add("Sub", x, node.add("ReduceMean", x, axes=axes))
    spread = node.add("Sqrt", node.add("ReduceMean", node.add("Mul", centred, centred), axes=axes))
    return node.become(node.add("Div", centred, node.add("Add", spread, node.constant(1e-9))))


@rule("ImageScaler")
def scale_image(node):
    # type: (Node) -> List[Any]
    node.allow(scale=1.0)
    node.expect(len(node.shape()) == 4 and len(node.get("bias", [0.0])) == node.shape()[1])
    return node.shape()
