"""The image reader has two settings that its transforms need, and that CNTK's Python never sets.

native/takeovers/images.cpp mends the transforms themselves.
"""

from cntk import cntk_py

MYPY = False
if MYPY:
    from typing import Any

TRANSFORMS = 4  # their place among the deserializer's arguments


def for_its_transforms(original, *arguments):
    # type: (Any, Any) -> Any
    transforms = arguments[TRANSFORMS] if len(arguments) > TRANSFORMS else []
    deserializer = original(*arguments)
    channels = [each["channels"] for each in transforms if each["type"] == "Scale"]
    if channels and channels[-1] not in (1, 3):
        raise ValueError(
            "scale asks for %d channels, but images are read with 1 (grey) or 3 (colour)"
            % channels[-1]
        )
    if channels[-1:] == [1]:
        deserializer["grayscale"] = True
    crops = [each["cropType"].lower() for each in transforms if each["type"] == "Crop"]
    if "multiview10" in crops:
        deserializer["multiViewCrop"] = True
    return deserializer


def new_source(original, self, deserializers, *arguments, **options):
    # type: (Any, Any, Any, Any, Any) -> None
    """The first deserializer says which samples there are, and the others give one for each."""
    later = deserializers[1:] if isinstance(deserializers, (list, tuple)) else []
    if any(isinstance(x, cntk_py.Dictionary) and "multiViewCrop" in x.keys() for x in later):  # noqa: SIM118
        raise ValueError("the images with crop('multiview10') must be the first deserializer")
    original(self, deserializers, *arguments, **options)
