"""The rules for ONNX's operators that move, pick or join elements."""

import numpy

from .onnx_file import TYPE_CODES, TYPES
from .onnx_graph import rule, size_of

MYPY = False
if MYPY:
    from typing import Any, List

    from .onnx_graph import Node

TO_THE_END = 2**31 - 1  # CNTK cuts a larger end to 32 bits, which makes -1 of the usual one
KEPT, INFERRED = 0, -1  # in the shape of a Reshape


@rule("Reshape", 1, 2)
def reshape(node):
    # type: (Node) -> List[Any]
    """CNTK works out a -1 with an open size counted as -3, and reads past a shorter list."""
    shape, x = node.shape(), node.inputs[0]
    given = node.stored(1, "shape").ravel().tolist() if node.has(1) else node.take("shape", [])
    node.expect(not node.take("allowzero", 0) or KEPT not in given, "CNTK lacks allowzero=1")
    node.expect(KEPT not in given[len(shape) :] and given.count(INFERRED) < 2)
    node.expect(min(given + [0]) >= INFERRED and all(int(each) == each for each in given))
    result = [shape[place] if size == KEPT else int(size) for place, size in enumerate(given)]
    before = [size for place, size in enumerate(shape) if given[place : place + 1] != [KEPT]]
    after = size_of([size for size in given if size > 0])
    known = size_of([size for size in before if size is not None])
    wanted = list(given)

    if INFERRED in given and None in before:
        is_passed_on = before.count(None) == 1 and known == after
        node.expect(is_passed_on, "CNTK can only pass an open size on, not split or join it")
        result[given.index(INFERRED)] = None
        if len(given) < len(shape):
            longer = node.constant(given + [1] * (len(shape) - len(given)), "int64")
            x, wanted = node.add("Reshape", x, longer), [KEPT] * len(given)
    elif INFERRED in given:
        node.expect(known % after == 0)
        result[given.index(INFERRED)] = known // after
        if len(given) < len(shape):
            wanted[given.index(INFERRED)] = known // after
    else:
        node.expect(None in before or known == after)
    if not wanted:
        return node.become(node.add("Squeeze", x))
    is_usable = (
        node.has(1) and node.graph.types[node.inputs[1]] == "int64" and len(node.shape(1)) == 1
    )
    if wanted != given or not is_usable:
        node.inputs = [x, node.constant(wanted, "int64")]
    return result


@rule("Flatten")
def flatten(node):
    # type: (Node) -> List[Any]
    shape, axis = node.shape(), node.get("axis", 1)
    if axis != len(shape) and "axis" in node.attributes:
        axis = node.set("axis", node.axis(axis))
    node.expect(axis <= len(shape))
    return [size_of(shape[:axis]), size_of(shape[axis:])]


@rule("Squeeze", 1, 2)
def squeeze(node):
    # type: (Node) -> List[Any]
    """CNTK counts its axes from the wrong end. A maximum over one element does the same."""
    shape, axes = node.shape(), node.axes(node.setting("axes", 1, []))
    node.expect(axes or None not in shape, "with an open size, CNTK needs its axes")
    node.expect(all(shape[axis] in (1, None) for axis in axes))
    axes = axes or [axis for axis, size in enumerate(shape) if size == 1]
    x = node.inputs[0]
    if axes and node.type == "bool":
        squeezed = node.add("Squeeze", node.relabel(x, "int32"), axes=axes)
        return node.become(node.relabel(squeezed, "bool"))
    return node.become(node.add("ReduceMax", x, axes=axes, keepdims=0) if axes else x)


@rule("Unsqueeze", 1, 2)
def unsqueeze(node):
    # type: (Node) -> List[Any]
    shape, axes = node.shape(), node.setting("axes", 1, [])
    node.expect(axes, "it has no axes")
    for axis in sorted(node.set("axes", node.axes(axes, len(shape) + len(axes)))):
        shape.insert(axis, 1)
    return shape


@rule("Transpose")
def transpose(node):
    # type: (Node) -> List[Any]
    shape = node.shape()
    order = node.set("perm", node.get("perm", []) or list(range(len(shape)))[::-1])
    node.expect(sorted(order) == list(range(len(shape))))
    return [shape[axis] for axis in order] if shape[1:] else node.become(node.inputs[0])


@rule("Concat", 1, 2**31)
def concat(node):
    # type: (Node) -> List[Any]
    node.expect(all(node.inputs), "one of its inputs has no name")
    axis = node.set("axis", node.axis(node.get("axis", 1)))
    shapes, result = [node.shape(place) for place in range(len(node.inputs))], []
    node.expect(len(set(map(len, shapes))) == 1)
    for place, sizes in enumerate(zip(*shapes)):
        known = set(sizes) - {None}
        if place == axis:
            result.append(None if None in sizes else sum(sizes))
        else:
            node.expect(len(known) < 2 or node.graph.is_by_cntk)  # which relies on broadcasting
            result.append(max(known) if known and (known != {1} or None not in sizes) else None)
    return result


@rule("Slice", 1, 5)
def take_part(node):
    # type: (Node) -> List[Any]
    shape, starts, ends = node.shape(), node.setting("starts", 1, []), node.setting("ends", 2, [])
    axes = node.set("axes", node.axes(node.setting("axes", 3, []) or list(range(len(starts)))))
    node.setting("steps", 4, [])
    node.expect(set(node.take("steps", [])) <= {1}, "CNTK lacks steps other than 1")
    node.expect(len(starts) == len(ends) == len(axes) > 0)
    bounds = []
    for axis, start, end in zip(axes, starts, ends):
        if shape[axis] is None:
            node.expect(end != 0 and start < TO_THE_END, "it takes nothing")
            bounds.append((start if start > -TO_THE_END else 0, min(end, TO_THE_END)))
            is_counted = (start < 0) == (end < 0) and max(-start, end) < TO_THE_END
            shape[axis] = end - start if is_counted else None
        else:
            bounds.append(slice(start, end).indices(shape[axis])[:2])
            shape[axis] = bounds[-1][1] - bounds[-1][0]
    node.set("starts", [start for start, _ in bounds])
    node.set("ends", [end for _, end in bounds])
    return shape


@rule("Pad", 1, 4)
def pad(node):
    # type: (Node) -> List[Any]
    shape, given, mode = node.shape(), node.setting("pads", 1, []), node.get("mode", "constant")
    node.setting("value", 2, 0.0)
    node.setting("axes", 3, [])
    axes = node.axes(node.take("axes", []) or list(range(len(shape))))
    node.expect(mode in ("constant", "reflect"), "CNTK lacks mode=" + mode)
    node.expect(len(given) == 2 * len(axes) > 0)
    node.expect(min(given) >= 0, "CNTK lacks negative pads")
    pads = [0] * (2 * len(shape))
    for axis, before, after in zip(axes, given, given[len(axes) :]):
        pads[axis], pads[len(shape) + axis] = before, after
        shape[axis] = shape[axis] and shape[axis] + before + after
    node.set("pads", pads)
    return shape


@rule("Gather", 2)
def gather(node):
    # type: (Node) -> List[Any]
    shape, axis = node.shape(), node.axis(node.get("axis", 0))
    if "axis" in node.attributes:
        node.set("axis", axis)
    size = shape[axis]
    if node.inputs[1] in node.graph.tensors:
        places = node.graph.tensors[node.inputs[1]].array()
        is_inside = -size <= places.min() <= places.max() < size if size else places.min() >= 0
        node.expect(is_inside, "its indices lie outside its data, or count back along an open size")
        if places.min() < 0:
            node.inputs[1] = node.constant(places % size, "int64")
    elif size and node.version >= 11:  # from which on a given index may count back
        given = node.add("Cast", node.inputs[1], to=TYPE_CODES["float32"])
        is_back = node.add("Less", given, node.constant(0, "float32"))
        shift = node.add("Cast", is_back, to=TYPE_CODES["float32"])
        shifted = node.add("Add", given, node.add("Mul", shift, node.constant(size, "float32")))
        node.inputs[1] = node.relabel(shifted, "int64")
    result = shape[:axis] + node.shape(1) + shape[axis + 1 :]
    if axis == 0 or len(node.shape(1)) == 1:
        return result
    # CNTK would put the axes of the indices first.
    others = [each for each in range(len(shape)) if each != axis]
    found = node.add(
        "Gather", node.add("Transpose", node.inputs[0], perm=[axis] + others), node.inputs[1]
    )
    moved, count = list(range(len(result))), len(node.shape(1))
    order = moved[count : count + axis] + moved[:count] + moved[count + axis :]
    return node.become(node.add("Transpose", found, perm=order))


@rule("DepthToSpace SpaceToDepth")
def move_depth(node):
    # type: (Node) -> List[Any]
    node.require("mode", "DCR")
    shape, block = node.shape(), node.get("blocksize", 0)
    node.expect(len(shape) == 4 and block > 0)
    node.expect(None not in shape[1:], "CNTK lacks it for an open size")
    batch, depth, height, width = shape
    if node.operator == "DepthToSpace":
        node.expect(depth % block**2 == 0)
        return [batch, depth // block**2, height * block, width * block]
    node.expect(height % block == width % block == 0)
    return [batch, depth * block**2, height // block, width // block]


@rule("Crop")
def crop(node):
    # type: (Node) -> List[Any]
    shape, border, scale = node.shape(), node.get("border", []), node.get("scale", [])
    node.expect(len(shape) == len(border) == 4 and len(scale) in (0, 2) and None not in shape[1:])
    starts = [border[1], border[0]]
    ends = [shape[2] - border[3], shape[3] - border[2]]
    if scale:
        ends = [start + size for start, size in zip(starts, scale)]
    node.expect(min(starts) >= 0 and ends[0] <= shape[2] and ends[1] <= shape[3])
    if not scale:
        return shape[:2] + [end - start for start, end in zip(starts, ends)]
    return node.become(node.add("Slice", node.inputs[0], axes=[2, 3], starts=starts, ends=ends))


@rule("EyeLike")
def eye_like(node):
    # type: (Node) -> List[Any]
    node.require("k", 0)
    node.expect(len(node.shape()) == 2)
    if "dtype" in node.attributes:
        node.type = TYPES.get(node.get("dtype", 0), "")
        node.expect(node.type, "CNTK lacks dtype=%d" % node.get("dtype", 0))
    return node.shape()


@rule("OneHotEncoder")
def one_hot(node):
    # type: (Node) -> List[Any]
    classes = node.get("cats_int64s", [])
    node.get("zeros", 1)
    is_counted = classes and classes == numpy.arange(len(classes)).tolist()
    node.expect(is_counted, "CNTK needs cats_int64s that count from 0")
    node.type = "float32"
    return node.shape() + [len(classes)]
