"""cuDNN's recurrent networks, as PyTorch's own, which have their gates in the same order."""

from cntk_env.models.convert.call import Call, Unsupported
from cntk_env.models.convert.cudnn_weights import GATES, pieces
from cntk_env.models.convert.to_pytorch.builder import Builder, listed, translates
from cntk_env.models.convert.to_pytorch.members import Stored

LAYERS = {"lstm": "LSTM", "gru": "GRU", "rnnTanh": "RNN", "rnnReLU": "RNN"}
TENSORS = ("weight_ih", "weight_hh", "bias_ih", "bias_hh")


def _tensors(call: Call, packed: Stored, width: int) -> dict[str, Stored]:
    rows = GATES[call["recurrentOp"]] * int(call["hiddenSize"])

    def piece(name: str, start: int, columns: int) -> Stored:
        shape = (rows, columns) if name.startswith("weight") else (rows,)
        return packed.then(lambda x: x.ravel()[start : start + rows * columns].reshape(shape))

    return {
        f"{name}_l{depth}{direction}": piece(name, *place)
        for depth, ways in enumerate(pieces(call.function.attributes, width))
        for direction, way in zip(("", "_reverse"), ways, strict=False)
        for name, place in zip(TENSORS, way, strict=True)
    }


@translates("OptimizedRNNStack")
def stack(code: Builder, call: Call) -> str:
    x, cell, uid = call.inputs[0], call["recurrentOp"], call.operands[1]
    if x.lead != 2:
        raise Unsupported("its operand is no sequence")
    alike = all(
        user and user.op == call.function.op and user.attributes == call.function.attributes
        for user in call.network.users[uid]
    )
    if not (packed := code.members.stored(uid)) or not alike:
        raise Unsupported("its weights are computed, or other nodes read them too")
    width, depth = x.shape[0] or 0, int(call["numLayers"])
    options = [width, int(call["hiddenSize"]), *[f"num_layers={depth}"] * (depth > 1)]
    options += ['nonlinearity="relu"'] * (cell == "rnnReLU")
    options += ["batch_first=True", *["bidirectional=True"] * call["bidirectional"]]
    constructor, tensors = f"nn.{LAYERS[cell]}({listed(options)})", _tensors(call, packed, width)
    layer = code.members.layer(LAYERS[cell].lower(), [call.function], constructor, tensors)
    if call["bidirectional"]:
        return code.let_all(f"run_packed({layer}, {x.name}, {x.lengths})", "", "")[0]
    return code.let_all(f"{layer}({x.name})", "", "")[0]
