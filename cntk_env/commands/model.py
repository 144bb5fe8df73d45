import argparse
import json
from dataclasses import fields
from pathlib import Path
from typing import Any

from cntk_env.commands import options
from cntk_env.errors import CntkEnvError
from cntk_env.models import exporting, kinds, old_files, signature, summary, tools, wire
from cntk_env.models.network import Network
from cntk_env.state.home import Home
from cntk_env.system import files, host
from cntk_env.system.progress import say

GAINS = {
    "outputs": "no loss and no labels",
    "no_time": "no time axis, since no node uses it",
    "ids": "indices in place of rows, if those are one-hot",
}


def _tolerance(text: str) -> float:
    if not 0 < float(text) < 1:
        raise argparse.ArgumentTypeError("it must be above 0 and below 1")
    return float(text)


def configure(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True, metavar="ACTION")
    info = actions.add_parser("info", help="say what a file is, and what it takes and gives")
    export = actions.add_parser("export", help="convert a model, and prove the result equal")
    for each in (info, export):
        each.add_argument("file", type=Path, metavar="FILE")
        each.add_argument("--json", action="store_true", help="print the result as JSON")
        options.add_environment(each, "the active one, or else one of the tool's own")
        text = "let a Keras file run the Python code that it holds, as a Lambda layer does"
        each.add_argument("--run-code", action="store_true", help=text)
    text = "NEW.onnx; NEW.py, for a PyTorch module; or NEW.model, which any CNTK runs on a CPU"
    export.add_argument("--output", type=Path, required=True, metavar="NEW", help=text)
    text = "the nodes to export, by name or uid (default: the model's outputs)"
    export.add_argument("--outputs", nargs="+", default=[], metavar="NAME", help=text)
    text = "make inputs of these nodes, and leave out what comes before them"
    export.add_argument("--inputs", nargs="+", default=[], metavar="NAME", help=text)
    text = "let these sparse or one-hot inputs take int64 indices"
    export.add_argument("--ids", nargs="+", default=[], metavar="NAME", help=text)
    export.add_argument("--no-time", action="store_true", help="drop a time axis that no node uses")
    sets, usual = exporting.OPERATOR_SETS, exporting.USUAL_OPERATOR_SET
    text = f"ONNX's operator set, from {sets[0]} to {sets[-1]} (default: {usual})"
    export.add_argument("--opset", type=int, choices=sets, default=usual, metavar="N", help=text)
    text = "compare on these inputs, one array for each by its name, and not on random ones"
    export.add_argument("--sample", type=Path, metavar="DATA.npz", help=text)
    text = "the difference allowed, as a part of the largest value (default: 0.0001)"
    export.add_argument("--tolerance", type=_tolerance, metavar="X", help=text)
    export.add_argument("--overwrite", action="store_true", help="replace NEW if it exists")


def _summarise(file: kinds.ModelFile, args: argparse.Namespace) -> dict[str, Any]:
    if file.kind == "onnx":
        try:
            return summary.of_onnx(file.data)
        except (wire.Malformed, TypeError):
            raise CntkEnvError(f"the graph in {file.path} is damaged") from None
    network = old_files.mended(Network(file.entries)) if file.entries else None
    # Loading a Python layer would import its module.
    if network and network.python_layers():
        return summary.of_network(network)
    environment = tools.existing_cntk(args.name, args.prefix, file)
    if network and not environment:
        say("The outputs' shapes are left out. To see them, name a CNTK environment with -n or -p.")
        return summary.of_network(network)
    with Home.locate().runners_locked(), files.working_folder() as folder:
        reference = tools.reference(environment or tools.make_cntk(file), Path(folder))
        network, name = reference.take(file, args.run_code)
        return summary.of_network(network, reference.describe(name))


def _info(file: kinds.ModelFile, args: argparse.Namespace) -> tuple[dict[str, Any], list[str]]:
    found = _summarise(file, args)
    gpu, python = ", ".join(found["gpu_only"]), ", ".join(found["python_layers"])
    return found, [
        f"{file.sentence}, of {len(file.data):,} bytes and {found['parameters']:,} parameters.",
        *signature.lines("Inputs", found["inputs"]),
        *signature.lines("Outputs", found["outputs"]),
        "Layers:",
        *("  " + " ".join(filter(None, [x["type"], x["uid"], x["name"]])) for x in found["layers"]),
        f"CNTK needs a GPU for its {gpu}; `model export` needs none."
        if found["needs_gpu"]
        else "It needs no GPU." + f" Microsoft's wheel needs one for its {gpu}." * bool(gpu),
        f"It needs the Python layers {python}." if python else "It has no Python layer.",
    ]


def _lean_command(args: argparse.Namespace, leaner: dict[str, Any]) -> str | None:
    """Gives the command that was run, with the options that would make a leaner file."""
    if not any(leaner.values()):
        return None
    ending = "_lean" if args.output.suffix.lower() == ".py" else "-lean"  # a module is imported
    output = args.output.with_stem(args.output.stem + ending)
    words: list[str | Path] = [
        "cntk-env",
        "model",
        "export",
        _operand(args.file),
        "--output",
        _operand(output),
    ]
    lists = {
        "--outputs": leaner["outputs"] or args.outputs,
        "--inputs": [name for name in args.inputs if name not in leaner["lost"]],
        "--ids": [name for name in args.ids if name not in leaner["lost"]] + leaner["ids"],
    }
    for option, names in lists.items():
        words += [option, *names] if names else []
    words += ["--no-time"] if args.no_time or leaner["no_time"] else []
    words += ["--run-code"] if args.run_code else []
    opset = args.opset if args.opset != exporting.USUAL_OPERATOR_SET else None
    others = {"--opset": opset, "--tolerance": args.tolerance, "-n": args.name, "-p": args.prefix}
    for option, value in others.items():
        words += [option, str(value)] if value else []
    return host.quote(*words)


def _operand(path: Path) -> str:
    return f"./{path}" if str(path).startswith("-") else str(path)


def _export(file: kinds.ModelFile, args: argparse.Namespace) -> tuple[dict[str, Any], list[str]]:
    request = exporting.Request(*(getattr(args, each.name) for each in fields(exporting.Request)))
    found = exporting.export(file, request, args.name, args.prefix)
    leaner = found.pop("leaner")
    found["lean_command"] = _lean_command(args, leaner)
    runtime, gradients = "onnxruntime", ""
    if "gradients" in found:
        runtime, gradients = (
            "PyTorch",
            f" So do the gradients of {found['gradients']} weights and inputs.",
        )
    lines = [
        f"Wrote {' and '.join(found['files'])}.",
        *signature.lines("Inputs", found["inputs"]),
        *signature.lines("Outputs", found["outputs"]),
        *found["notes"],
        f"CNTK and {runtime} agree on {found['comparisons']} batches, in the outputs and "
        f"{found['inner_nodes']} inner nodes.{gradients} The largest difference in an output is "
        f"{found['max_difference']:.1e}.",
    ]
    if found["lean_command"]:
        gains = "; ".join(gain for option, gain in GAINS.items() if leaner[option])
        lines += [f"For a leaner file ({gains}):", "    " + found["lean_command"]]
    return found, lines


def run(args: argparse.Namespace) -> int:
    report: dict[str, Any] = {"schema": 1, "status": "ok"}
    if args.action == "export":
        report |= {"max_difference": None, "inputs": [], "outputs": []}
    try:
        file = kinds.identify(args.file)
        if file.kind == "trainer-state" and args.file.with_suffix("").is_file():
            say(f"{file.sentence}, which is read instead.")
            file = kinds.identify(args.file.with_suffix(""))
        report |= {"kind": file.kind, "bytes": len(file.data)}
        if not file.runs_in_cntk and (file.kind, args.action) != ("onnx", "info"):
            raise CntkEnvError(file.sentence)
        found, lines = (_info if args.action == "info" else _export)(file, args)
    except (CntkEnvError, OSError) as error:
        if args.json:
            print(json.dumps(report | {"status": "fail", "message": str(error)}))
        raise
    print(json.dumps(report | found) if args.json else "\n".join(lines))
    return 0
