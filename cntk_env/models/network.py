"""The graph in a model file. A value goes by a variable's uid, or a function's UID_Output_N.

A block wraps a graph of its own, whose functions stand in the same list as all others.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from cntk_env.errors import CntkEnvError
from cntk_env.models.dictionary import DTYPES, FLOAT16, Array, Axis, Count, Shape

# In the order of their numbers in a file.
OPERATIONS = """
Negate Sigmoid Tanh ReLU Exp Log Sqrt Floor Abs Reciprocal Softmax Hardmax TransposeAxes Where
Slice Dropout Reshape Pooling SumAll Plus Minus ElementTimes Equal NotEqual Less LessEqual Greater
GreaterEqual PackedIndex GatherPacked ScatterPacked Times TransposeTimes Convolution SquaredError
CrossEntropyWithSoftmax ClassificationError PastValue FutureValue ReduceElements BatchNormalization
Clip Select Splice Combine RandomSample RandomSampleInclusionFrequency ROIPooling Logistic
OptimizedRNNStack ReconcileDynamicAxis LogSoftmax LogPlus CosDistance Sin Cos Pass Block Unpooling
LambdaRank NDCG EditDistanceError NoOp LabelsToGraph StopGradient ELU ForwardBackward
CosDistanceWithNegativeSamples OneHotOp Pow ToSequenceOp ToSequenceLikeOp UnpackSequenceOp Assign
Gather StableSigmoid RandomDistribution Sinh Cosh UnpackBatchAxis ToBatchAxis Asin Acos Pad Crop
Atanh Asinh TopK Squeeze ConstantOp LatticeSequenceWithSoftmax Cast EyeLikeOp CustomProxyOp
StraightThrough Tan Atan ConvolutionSequenceShape
""".split()  # noqa: SIM905
USERS_OWN = "UserDefinedFunction"
INPUT, PARAMETER, CONSTANT, PLACEHOLDER = 0, 2, 3, 4
MAX_BLOCK_NESTING = 50
ARGUMENTS = "block_function_composite_arguments_map_"  # pairs a block's placeholders with values
DELAYS = ("PastValue", "FutureValue")
VARIABLE_FIELDS = {"uid": str, "kind": int, "data_type": int, "is_sparse": bool, "shape": Shape}


@contextmanager
def damage_named() -> Iterator[None]:
    """One changed byte can put any value in any place of a file's dictionary."""
    try:
        yield
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        raise CntkEnvError(f"the model's graph is damaged, or of a later CNTK: {error!r}") from None


def _require_whole(variable: dict[str, Any]) -> None:
    fits = all(isinstance(variable[key], kind) for key, kind in VARIABLE_FIELDS.items())
    has_axes = all(isinstance(axis, Axis) for axis in variable["dynamic_axis"])
    if not (fits and has_axes and isinstance(variable.get("name", ""), str)):
        raise TypeError(f"the variable {variable['uid']} has a field of the wrong kind")


def new_variable(uid: str, kind: int, shape: Shape, dtype: str, **more: Any) -> dict[str, Any]:
    data_type = next(code for code, name in DTYPES.items() if name == dtype)
    entry = {"version": Count(1), "type": "Variable", "uid": uid, "kind": Count(kind)}
    entry |= {"shape": shape, "data_type": Count(data_type), "dynamic_axis": []}
    return entry | {"is_sparse": False, "needs_gradient": False} | more


def output_uid(uid: str, number: int = 0) -> str:
    return f"{uid}_Output_{number}"


@dataclass(frozen=True, eq=False)
class Function:
    entry: dict[str, Any]

    @property
    def uid(self) -> str:
        return str(self.entry["uid"])

    @property
    def name(self) -> str:
        return str(self.entry.get("name", ""))

    @property
    def op(self) -> str:
        return OPERATIONS[self.entry["op"]] if "op" in self.entry else USERS_OWN

    @property
    def attributes(self) -> dict[str, Any]:
        return self.entry.get("attributes", {})  # type: ignore[no-any-return]

    @property
    def inner_root(self) -> str | None:
        return self.entry["block_function_composite"]["root"] if self.op == "Block" else None

    @property
    def layer(self) -> str:
        """Names its kind as its author knew it."""
        if self.op != USERS_OWN:
            return str(self.entry.get("block_function_op_name", self.op))
        state = self.entry.get("user_defined_state", {})
        return ".".join(str(state[key]) for key in ("module", "class") if key in state) or self.op

    def __str__(self) -> str:
        return (
            f"{self.layer} {self.name!r} ({self.uid})"
            if self.name
            else f"{self.layer} ({self.uid})"
        )


class Network:
    def __init__(self, entries: dict[str, Any]) -> None:
        self.entries = entries
        with damage_named():
            for variable in entries["inputs"]:
                _require_whole(variable)
            self.variables: dict[str, Any] = {each["uid"]: each for each in entries["inputs"]}
            listed = map(Function, entries["primitive_functions"])
            self.functions = {function.uid: function for function in listed}
            self._aliases: dict[str, str] = {}
            self._output_counts: dict[str, int] = {}
            self._read_blocks()
            self.outputs = self.outputs_of(self.functions[entries["root"]])
            self.layers = self.reached(self.outputs, enter_blocks=False)

    def _read_blocks(self) -> None:
        """A block comes after the blocks inside it."""
        depths: dict[str, int] = {}
        for block in self.functions.values():
            if not block.inner_root:
                continue
            inner = self.outputs_of(self.functions[block.inner_root])
            inside = self.reached(inner, enter_blocks=False)
            depths[block.uid] = 1 + max((depths.get(each.uid, 0) for each in inside), default=0)
            if depths[block.uid] > MAX_BLOCK_NESTING:
                raise CntkEnvError(
                    f"the model's blocks are nested more than {MAX_BLOCK_NESTING} deep"
                )
            self._output_counts[block.uid] = len(inner)
            self._aliases.update({output_uid(block.uid, n): uid for n, uid in enumerate(inner)})
            pairs = zip(
                block.entry[ARGUMENTS + "keys"], block.entry[ARGUMENTS + "values"], strict=True
            )
            self._aliases.update(pairs)

    def outputs_of(self, function: Function) -> list[str]:
        if function.op == "Combine":
            return list(function.entry["inputs"])
        has_mask = function.attributes.get("sequenceUnpackSuppressMaskOutput") is False
        count = 2 if function.op == "TopK" or has_mask else self._output_counts.get(function.uid, 1)
        return [output_uid(function.uid, number) for number in range(count)]

    def maker(self, uid: str) -> Function | None:
        return self.functions.get(uid.rpartition("_Output_")[0])

    def resolve(self, uid: str) -> str:
        """Looks through the walls of blocks, to a variable or a primitive's output."""
        for _ in range(len(self._aliases) + 1):
            if uid not in self._aliases:
                return uid
            uid = self._aliases[uid]
        raise CntkEnvError(f"the model's graph is damaged: {uid} stands for itself")

    def operands(self, function: Function) -> list[str]:
        return [self.resolve(uid) for uid in function.entry["inputs"]]

    def reached(self, outputs: Iterable[str], enter_blocks: bool = True) -> list[Function]:
        """Lists what those values are computed by: primitives, or else the outermost functions."""
        found: set[Function] = set()
        waiting = list(outputs)
        while waiting:
            uid = waiting.pop()
            function = self.maker(self.resolve(uid) if enter_blocks else uid)
            if function and function not in found:
                found.add(function)
                waiting += function.entry["inputs"]
        return sorted(found, key=self._places.__getitem__)

    def with_insides(self, layers: list[Function]) -> list[Function]:
        """Lists those layers, and every function that their blocks hold, at any depth."""
        found = list(layers)
        for function in found:  # which grows meanwhile
            if function.inner_root:
                root = self.functions[function.inner_root]
                found += {root, *self.reached(self.outputs_of(root), enter_blocks=False)}
        return found

    @cached_property
    def _places(self) -> dict[Function, int]:
        return {function: place for place, function in enumerate(self.functions.values())}

    @cached_property
    def users(self) -> dict[str, set[Function | None]]:
        """Gives the primitives that read each value. None stands for the model's outputs."""
        found: dict[str, set[Function | None]] = defaultdict(set)
        for function in self.primitives:
            for uid in self.operands(function):
                found[uid].add(function)
        for uid in self.outputs:
            found[self.resolve(uid)].add(None)
        return found

    @cached_property
    def primitives(self) -> list[Function]:
        return self.reached(self.outputs)

    def of_kind(self, *kinds: int) -> list[dict[str, Any]]:
        return [each for each in self.variables.values() if each["kind"] in kinds]

    def with_variables(self, replacements: dict[str, dict[str, Any]]) -> "Network":
        """Puts variables in the place of the values of those uids, wherever these are read."""
        if not replacements:
            return self

        def rewired(entry: dict[str, Any]) -> dict[str, Any]:
            return entry | {
                key: [replacements[x]["uid"] if x in replacements else x for x in entry[key]]
                for key in ("inputs", ARGUMENTS + "values")
                if key in entry
            }

        functions = [rewired(function.entry) for function in self.functions.values()]
        variables = [*(self.variables | replacements).values()]
        return Network(self.entries | {"primitive_functions": functions, "inputs": variables})

    def array(self, uid: str) -> Array | None:
        return self.variables.get(uid, {}).get("value")  # type: ignore[no-any-return]

    def python_layers(self) -> list[str]:
        return sorted({each.layer for each in self.functions.values() if each.op == USERS_OWN})

    @property
    def has_halves(self) -> bool:
        casts = [each.attributes.get("newDataType") for each in self.functions.values()]
        return FLOAT16 in casts + [each["data_type"] for each in self.variables.values()]

    def needs_of_a_gpu(self) -> list[str]:
        """Names what Microsoft's CNTK cannot compute on a CPU. Ours lacks only float16."""

        def needs(function: Function) -> Iterator[str]:
            if function.op == "OptimizedRNNStack":
                yield f"cuDNN {function.attributes['recurrentOp']}"
            if function.op == "Convolution" and max(function.attributes.get("dilation", [1])) > 1:
                yield "dilated convolution"
            if function.op == "Convolution":
                types = (
                    self.variables.get(uid, {}).get("data_type") for uid in self.operands(function)
                )
                yield from ["float16 convolution"] if FLOAT16 in types else []

        return sorted({need for function in self.primitives for need in needs(function)})
