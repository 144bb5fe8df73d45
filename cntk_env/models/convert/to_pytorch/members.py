"""A module's layers, parameters and buffers, and which of CNTK's weights each of them holds."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy

from cntk_env.models.convert import naming
from cntk_env.models.convert.arrays import as_numpy
from cntk_env.models.convert.call import Unsupported
from cntk_env.models.convert.to_pytorch import identifiers
from cntk_env.models.network import PARAMETER, Function, Network
from cntk_env.models.signature import unique

BRAINSCRIPTS_PATH = re.compile(r"\.\w(\.|$)")  # such as z.x.x._.b.x, which nobody has chosen


@dataclass(frozen=True)
class Stored:
    """One tensor of the weights' file. A gradient of its sources is arranged in the same way."""

    sources: tuple[str, ...]  # the uids of CNTK's weights
    arrange: Callable[..., Any]  # makes it from their arrays
    trains: bool

    def then(self, change: Callable[[Any], Any]) -> "Stored":
        return Stored(self.sources, lambda *arrays: change(self.arrange(*arrays)), self.trains)


def fixed(array: Any) -> Stored:
    return Stored((), lambda: array, trains=False)


@dataclass(frozen=True)
class Member:
    line: str  # of __init__
    tensors: dict[str, Stored]  # by their keys in the state dictionary


class Members:
    def __init__(self, network: Network) -> None:
        self.network = network
        self.by_name: dict[str, Member] = {}
        self._given_names, self._titles = naming.given_names(network), naming.of_weights(network)
        self._holders = naming.holders(network)
        self._taken: set[str] = set()
        self._counts: Counter[str] = Counter()
        self._homes: dict[str, str] = {}  # by uid, an expression for the weights as CNTK has them
        self._layers: dict[Any, str] = {}
        self.rearranged: dict[str, Stored] = {}  # values that are some weights in another shape

    def array(self, uid: str) -> Any:
        if not (array := self.network.array(uid)):
            raise Unsupported(f"the model has no value for {uid}")
        return as_numpy(array)

    def trains(self, uid: str) -> bool:
        return bool(self.network.variables[uid]["kind"] == PARAMETER)

    def stored(self, uid: str) -> Stored | None:
        """Gives the weights that this value is, unless it is computed."""
        if self.network.array(uid):
            return Stored((uid,), lambda array: array, self.trains(uid))
        return self.rearranged.get(uid)

    def _new_name(self, wanted: str) -> str:
        return unique(identifiers.for_a_member(wanted), self._taken)

    def _add_tensor(self, title: str, stored: Stored, shape: tuple[int, ...]) -> str:
        name, zeros = self._new_name(title), f"torch.zeros({', '.join(map(str, shape)) or '()'})"
        line = f"self.{name} = nn.Parameter({zeros})"
        line = line if stored.trains else f'self.register_buffer("{name}", {zeros})'
        self.by_name[name] = Member(line, {name: stored})
        return f"self.{name}"

    def weights(self, uid: str) -> str:
        """Gives an expression for them, in CNTK's shape. They are held once, whoever reads them."""
        if uid not in self._homes:
            stored, shape = Stored((uid,), lambda x: x, self.trains(uid)), self.array(uid).shape
            self._homes[uid] = self._add_tensor(self._titles[uid], stored, shape)
        return self._homes[uid]

    def one(self) -> str:
        """Gives a tensor that follows the module to any type and device."""
        if "one" not in self._homes:
            self._homes["one"] = self._add_tensor("one", fixed(numpy.ones(())), ())
        return self._homes["one"]

    def _layer_name(self, kind: str, functions: list[Function], sources: list[str]) -> str:
        """Keras leaves a layer's name only in those of its weights, before a slash."""
        names = [self._given_names[each] for each in functions]
        names = [name for name in names if not BRAINSCRIPTS_PATH.search(name)]
        names += [self.network.variables[uid].get("name", "").rpartition("/")[0] for uid in sources]
        if name := next(filter(None, names), ""):
            return self._new_name(name)
        holder = self._holders[functions[-1]]
        if kind == "dense" and holder.inner_root and holder.layer != "Dense":  # as in a cell
            title = self.network.variables[sources[0]].get("name") or kind
            return self._new_name(f"{holder.layer.lower()}_{title}")
        self._counts[kind] += 1
        return self._new_name(f"{kind}{self._counts[kind]}")

    def layer(
        self,
        kind: str,
        functions: list[Function],
        constructor: str,
        tensors: dict[str, Stored],
        ways_back: dict[str, str] | None = None,
    ) -> str | None:
        """Gives an expression for the layer, or None if some of its weights are held elsewhere.

        The ways back give a tensor CNTK's shape again, for others that read it: `.T`, for one.
        """
        sources = [*dict.fromkeys(uid for each in tensors.values() for uid in each.sources)]
        key = (constructor, repr(ways_back), *sources) if sources else functions[0]
        if key in self._layers:
            return self._layers[key]
        direct = {
            each.sources[0]: f"{name}{way_back}"
            for name, way_back in (ways_back or {}).items()
            if (each := tensors.get(name)) and each.sources and not self._is_rearranged(each)
        }
        if direct.keys() & self._homes.keys():
            return None
        name = self._layer_name(kind, functions, sources)
        weights = [x for x in tensors if x.startswith(("weight", "bias"))]
        if constant := [f'"{x}"' for x in weights if not tensors[x].trains]:
            constructor = f"frozen({constructor}, {', '.join(constant)})"
        own = {f"{name}.{x}": each for x, each in tensors.items()}
        self.by_name[name] = Member(f"self.{name} = {constructor}", own)
        self._homes |= {uid: f"self.{name}.{path}" for uid, path in direct.items()}
        self._layers[key] = f"self.{name}"
        return self._layers[key]

    def _is_rearranged(self, stored: Stored) -> bool:
        """Such weights have no other reader."""
        return any(stored.sources == each.sources for each in self.rearranged.values())

    def note_rearrangement(
        self, function: Function, uid: str, change: Callable[[Any], Any]
    ) -> None:
        """A layer can hold the function's result, if nothing else reads the weights on the way."""
        (operand,) = self.network.operands(function)
        alone = all(len(self.network.users[each]) == 1 for each in (operand, uid))
        if alone and (stored := self.stored(operand)):
            self.rearranged[uid] = stored.then(change)
