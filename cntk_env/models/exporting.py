"""Checks a request to export, and has the converter carry it out in a process of its own."""

import os
import subprocess
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cntk_env import catalog
from cntk_env.errors import CntkEnvError, UsageError
from cntk_env.models import kinds, old_files, pruning, tools
from cntk_env.models.network import Network
from cntk_env.state.home import Home
from cntk_env.system import files, process

CONVERTER = catalog.PACKAGE / "models/convert/__main__.py"
# Most runtimes read 17. From 22 on, onnxruntime lacks some that we need.
OPERATOR_SETS, USUAL_OPERATOR_SET = range(13, 22), 17
PATIENCE = 10  # seconds for the converter to end when it is told to


@dataclass(frozen=True)
class Request:
    output: Path
    outputs: list[str]
    sample: Path | None
    tolerance: float | None
    overwrite: bool
    inputs: list[str]
    ids: list[str]
    no_time: bool
    opset: int
    run_code: bool


def _check(file: kinds.ModelFile, request: Request) -> None:
    """Refuses what can be refused before anything is installed."""
    output = request.output
    suffix = output.suffix.lower()
    if suffix not in (".onnx", ".py", ".model"):
        raise UsageError("the name after --output must end in .onnx, .py or .model")
    if (request.ids or request.no_time) and suffix == ".model":
        raise UsageError("--ids and --no-time are for an --output that ends in .onnx or .py")
    if request.opset != USUAL_OPERATOR_SET and suffix != ".onnx":
        raise UsageError("--opset is for an --output that ends in .onnx")
    if output.name.encode("utf-8", "replace") != os.fsencode(output.name):
        raise UsageError("the name after --output is not UTF-8, and ONNX opens no other")
    for path in [output, output.with_suffix(".pt")] if suffix == ".py" else [output]:
        if not path.parent.is_dir() or path.is_dir():
            raise CntkEnvError(f"{path} is a folder, or is in none that exists")
        if path.exists() and path.samefile(file.path):
            raise CntkEnvError("--output names the model itself; choose another name")
        if os.path.lexists(path) and not request.overwrite:
            raise CntkEnvError(f"{path} exists, and was left as it is; --overwrite replaces it")
    if request.sample and not request.sample.is_file():
        raise CntkEnvError(f"the sample {request.sample} is no file")
    if file.entries:
        pruning.picked(old_files.mended(Network(file.entries)), request.outputs)


def _converter(request: Request, folder: Path) -> list[str | Path]:
    if request.output.suffix.lower() == ".py":
        return [tools.pytorch_python(), "-I", CONVERTER, folder]
    return [Home.locate().toolchain_python, "-I", CONVERTER, folder, tools.onnx_folder()]


def _convert(command: list[str | Path], folder: Path, variables: dict[str, str]) -> Any:
    child = subprocess.Popen(command, env=variables, stdin=subprocess.DEVNULL)
    try:
        status = child.wait()
    finally:
        child.terminate()
        with suppress(subprocess.TimeoutExpired):
            child.wait(PATIENCE)
        child.kill()
    if not (folder / "result.json").exists():
        outcome = process.Outcome(status, "", "", 0)
        hint = ", as happens when memory runs out" if outcome.crash == "SIGKILL" else ""
        raise CntkEnvError(f"the converter {outcome.failure}{hint}")
    return files.read_json(folder / "result.json")


def export(file: kinds.ModelFile, request: Request, name: str | None, prefix: Path | None) -> Any:
    """The name or prefix is that of the environment whose CNTK is asked."""
    _check(file, request)
    # It is beside the result, which can thus be moved into place when it has been proved.
    with (
        process.interrupted_when_told_to_end(),
        files.working_folder(".cntk-export-", request.output.parent) as place,
        Home.locate().runners_locked(),
    ):
        folder = Path(place).absolute()
        environment = tools.existing_cntk(name, prefix, file) or tools.make_cntk(file)
        reference, command = tools.reference(environment, folder), _converter(request, folder)
        job = {key: str(x) if isinstance(x, Path) else x for key, x in vars(request).items()}
        job |= {"python": reference.python, "file": str(file.path)}
        files.write_json(folder / "job.json", job)
        found = _convert(command, folder, reference.variables)
    if found["status"] != "ok":
        raise CntkEnvError(found["message"])
    return found
