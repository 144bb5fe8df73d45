"""Reads from a file which habits its weights need, and notes them in the files that are saved."""

import functools
import json
import re
import warnings

from .habits import OF_TRAINER, TENSORFLOWS_PADDING, building, record_of

MYPY = False
if MYPY:
    from typing import Any, Dict, Iterator, List, Tuple

NOTE, FORMAT = "cntk_env_habits", 1  # an attribute of the group that holds the weights
FIRST_FAULTY_KERAS = (2, 2, 3)
TRAINED_WITH_FAULTS = (
    "These weights were trained with a faulty CNTK back end of Keras, in which an LSTM gives its "
    "cell state as its output, and some functions differ from TensorFlow's. So that the model "
    "predicts as it was trained to, these layers keep computing that way, also after it is saved "
    "again: %s. On another back end it would predict something else."
)
_has_told = False


def parts_of(layer):
    # type: (Any) -> List[Any]
    """Gives the layer and all those inside it."""
    found = [layer]
    for each in found:  # it grows meanwhile
        values = [getattr(each, "layers", [])] + [vars(each)[name] for name in sorted(vars(each))]
        for value in values:
            for part in value if isinstance(value, (list, tuple)) else [value]:
                if hasattr(part, "_inbound_nodes") and part not in found:
                    found.append(part)
    return found


def _note_on(layers):
    # type: (List[Any]) -> bytes
    """For each layer it lists the parts with habits: their place, name and habits."""
    noted = {}  # type: Dict[str, Any]
    for layer in layers:
        for place, part in enumerate(parts_of(layer)):
            if record_of(part).that_matter():
                noted.setdefault(layer.name, []).append(
                    [place, part.name, record_of(part).that_matter()]
                )
    return json.dumps({"format": FORMAT, "layers": noted}).encode("ascii")


class Origin(object):
    """What a file says of its weights. `attributes` is like a dictionary."""

    def __init__(self, attributes):
        # type: (Any) -> None
        def text(name):
            # type: (str) -> Any
            value = attributes.get(name, "")
            return value.decode("utf-8") if isinstance(value, bytes) else value

        self.noted, self.common = {}, []  # type: Dict[str, Any], List[str]
        backend = text("backend") or "tensorflow"  # as Keras takes the files of its version 1
        self.is_known = backend in ("cntk", "tensorflow")
        if NOTE in attributes:
            note = json.loads(text(NOTE))
            if note["format"] > FORMAT:
                raise ValueError("This file was saved by a newer cntk-env; run cntk-env upgrade")
            self.noted = note["layers"]
        elif backend == "cntk":
            version = tuple(map(int, re.findall(r"\d+", text("keras_version"))))
            trainer = "cntk 2.2.4" if version >= FIRST_FAULTY_KERAS else "cntk 2.2.2"
            self.common = OF_TRAINER[trainer]
        elif backend == "tensorflow":
            self.common = OF_TRAINER["tensorflow"]

    def of_new_layer(self, layer):
        # type: (Any) -> List[str]
        by_name = {name: habits for parts in self.noted.values() for _, name, habits in parts}
        return list(by_name.get(getattr(layer, "name", None), self.common))

    def of_parts(self, layer, stored_name):
        # type: (Any, str) -> Iterator[Tuple[Any, List[str]]]
        by_place = {place: habits for place, _, habits in self.noted.get(stored_name, [])}
        for place, part in enumerate(parts_of(layer)):
            kept = record_of(part).habits & {TENSORFLOWS_PADDING}
            yield part, by_place.get(place, self.common) if self.is_known else list(kept)


def _pairs(layers, names, names_with_weights):
    # type: (List[Any], List[str], Any) -> List[Tuple[Any, str]]
    """Pairs layers with their stored names as Keras does, which is by name if the last is None.

    Keras passes over a layer without weights. It goes with the last one before it that has some.
    """
    with_weights = [layer for layer in layers if layer.weights]
    if names_with_weights is None:
        matched = {layer: layer.name for layer in with_weights if layer.name in names}
    else:
        matched = dict(zip(with_weights, names_with_weights))
    pairs, leader = [], (with_weights + [None])[0]
    for place, layer in enumerate(layers):
        leader = layer if layer.weights else leader
        if leader in matched:
            stored_place = names.index(matched[leader]) + place - layers.index(leader)
            pairs.append((layer, names[stored_place] if 0 <= stored_place < len(names) else ""))
    return pairs


def _refusal(layer, habits):
    # type: (Any, List[str]) -> ValueError
    is_padding = TENSORFLOWS_PADDING in record_of(layer).conflicts(habits)
    fault = "pads another side" if is_padding else "computes in another way"
    fitting = [name for name in sorted(OF_TRAINER) if set(habits) <= set(OF_TRAINER[name])]
    remedy = "outside keras.backend.as_trained_with"
    if habits and fitting:
        remedy = 'inside `with keras.backend.as_trained_with("%s"):`' % fitting[0]
    return ValueError(
        "These weights would give other numbers than they were trained to, since the layer %s %s. "
        "Nothing was loaded. Build the model %s, or use load_model." % (layer.name, fault, remedy)
    )


def _wanted(origin, pairs):
    # type: (Origin, List[Tuple[Any, str]]) -> List[Tuple[Any, List[str]]]
    wanted = [each for layer, name in pairs for each in origin.of_parts(layer, name)]
    for part, habits in wanted:
        if record_of(part).conflicts(habits):
            raise _refusal(part, habits)
    return wanted


def _adopt(wanted):
    # type: (List[Tuple[Any, List[str]]]) -> None
    global _has_told
    for part, habits in wanted:
        record_of(part).adopt(habits)
    faulty = [x.name for x, _ in wanted if set(record_of(x).that_matter()) - {TENSORFLOWS_PADDING}]
    if faulty and not _has_told:
        _has_told = True
        warnings.warn(TRAINED_WITH_FAULTS % ", ".join(faulty), stacklevel=5)


def _serialize_model(original, model, file, *arguments, **options):
    # type: (Any, Any, Any, Any, Any) -> None
    original(model, file, *arguments, **options)
    file["model_weights"][NOTE] = _note_on(model.layers)


def _deserialize_model(original, file, *arguments, **options):
    # type: (Any, Any, Any, Any) -> Any
    origin = Origin(file.get("model_weights", {}))
    with building(origin.of_new_layer):
        model = original(file, *arguments, **options)
    _adopt(_wanted(origin, [(layer, layer.name) for layer in model.layers]))
    return model


def _save_weights(original, group, layers):
    # type: (Any, Any, List[Any]) -> None
    original(group, layers)
    group.attrs[NOTE] = _note_on(layers)


def _load_weights(read_list, is_by_name, original, group, layers, *arguments, **options):
    # type: (Any, bool, Any, Any, List[Any], Any, Any) -> None
    names = read_list(group, "layer_names")
    with_weights = None if is_by_name else [x for x in names if read_list(group[x], "weight_names")]
    wanted = _wanted(Origin(group.attrs), _pairs(layers, names, with_weights))
    original(group, layers, *arguments, **options)
    _adopt(wanted)


def install(saving):
    # type: (Dict[str, Any]) -> None
    """Takes the names of keras.engine.saving."""
    load = functools.partial(_load_weights, saving["load_attributes_from_hdf5_group"])
    wrappers = {
        "_serialize_model": _serialize_model,
        "_deserialize_model": _deserialize_model,
        "save_weights_to_hdf5_group": _save_weights,
        "load_weights_from_hdf5_group": functools.partial(load, False),
        "load_weights_from_hdf5_group_by_name": functools.partial(load, True),
    }  # type: Dict[str, Any]
    for name, wrapper in wrappers.items():
        saving[name] = functools.partial(wrapper, saving[name])
