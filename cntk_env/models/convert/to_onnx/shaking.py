"""A graph that rounds much worse than onnxruntime does, for Target.run_shaken."""

from typing import Any

from cntk_env.models.convert.to_onnx.builder import Builder

SUMS = {"Gemm", "MatMul", "Conv", "ConvTranspose", "BatchNormalization", "LSTM", "GRU", "RNN"}
SUMS |= {"ReduceSum", "ReduceMean", "ReduceLogSumExp", "AveragePool", "GlobalAveragePool"}
CURVES = {"Exp", "Log", "Sigmoid", "Tanh", "Softmax", "LogSoftmax", "Softplus", "Pow", "Elu"}
CURVES |= {"LSTM", "GRU", "RNN"}


class ShakenBuilder(Builder):
    """It changes what goes into a sum, and what comes out of a curve, by that part of itself."""

    def __init__(self, operator_set: int, amount: float) -> None:
        super().__init__(operator_set)
        self.amount = amount

    def _shaken(self, x: str) -> str:
        seed = float(len(self.titles))
        noise = self.op("RandomNormalLike", x, mean=1.0, scale=self.amount, seed=seed)
        return self.op("Mul", x, noise)

    def ops(self, op: str, count: int, *operands: Any, **attributes: Any) -> list[str]:
        if op in SUMS:  # whole numbers add up exactly, and may be counts or indices
            x = self.tensor(operands[0])
            is_whole = self.op("Equal", x, self.op("Floor", x))
            operands = (self.op("Where", is_whole, x, self._shaken(x)), *operands[1:])
        first, *others = super().ops(op, count, *operands, **attributes)
        return [self._shaken(first) if op in CURVES else first, *others]
