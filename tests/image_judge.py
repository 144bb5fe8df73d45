"""What the docs of CNTK's image transforms promise, worked out with today's OpenCV.

An image has rows, columns and channels here. A random transform gives all that it may make.
"""

import cv2
import numpy

INTERPOLATIONS = {"nearest": cv2.INTER_NEAREST, "linear": cv2.INTER_LINEAR}
INTERPOLATIONS |= {"cubic": cv2.INTER_CUBIC, "lanczos": cv2.INTER_LANCZOS4}


def decoded(content, channels):
    mode = cv2.IMREAD_GRAYSCALE if channels == 1 else cv2.IMREAD_COLOR
    return numpy.atleast_3d(cv2.imdecode(numpy.frombuffer(content, "uint8"), mode))


def centre(image, width, height):
    top, left = (image.shape[0] - height) // 2, (image.shape[1] - width) // 2
    return image[top : top + height, left : left + width]


def scale(image, width, height, channels, interpolations="linear", scale_mode="fill", pad_value=-1):
    size = width, height
    if scale_mode != "fill":
        choose = max if scale_mode == "crop" else min
        factor = choose(width / image.shape[1], height / image.shape[0])
        size = [max(1, int(side * factor + 0.5 + 1e-9)) for side in image.shape[1::-1]]
    image = numpy.atleast_3d(cv2.resize(image, size, interpolation=INTERPOLATIONS[interpolations]))
    if scale_mode != "pad":
        return centre(image, width, height)
    spare = height - size[1], width - size[0], 0
    margins = [(each // 2, each - each // 2) for each in spare]
    if pad_value < 0:
        return numpy.pad(image, margins, "edge")
    return numpy.pad(image, margins, constant_values=pad_value)


def window_sizes(image, crop_size=0, side_ratio=0, area_ratio=0, aspect_ratio=1):
    """Gives the widths and heights that a crop with those single ratios may have."""
    rows, columns = image.shape[:2]
    if crop_size:
        width, height = numpy.broadcast_to(crop_size, 2)
        return {(min(width, columns), min(height, rows))}
    width, height = columns, rows
    if side_ratio or area_ratio:
        side = min(rows, columns) * side_ratio or (rows * columns * area_ratio) ** 0.5
        width = height = int(side + 0.5)
    if aspect_ratio == 1:
        return {(width, height) if width <= columns and height <= rows else (columns, rows)}
    long, short = (int((width * height * x) ** 0.5) for x in (aspect_ratio, 1 / aspect_ratio))
    fitting = {x for x in ((long, short), (short, long)) if x[0] <= columns and x[1] <= rows}
    return fitting if len(fitting) == 2 else fitting | {(columns, rows)}


def ten_views(image, width, height):
    ends = [
        (rows, columns)
        for rows in (slice(height), slice(-height, None))
        for columns in (slice(width), slice(-width, None))
    ]
    views = [image[each] for each in ends] + [centre(image, width, height)]
    return views + [view[:, ::-1] for view in views]


def saturated(image, factor):
    hues = cv2.cvtColor(image.astype("float32"), cv2.COLOR_BGR2HSV)
    hues[..., 1] = numpy.minimum(hues[..., 1] * factor, 1)
    return cv2.cvtColor(hues, cv2.COLOR_HSV2BGR)
