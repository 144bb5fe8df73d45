"""CNTK itself, in a child process: it knows the shapes, and its numbers are the right ones."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from cntk_env.errors import CntkEnvError
from cntk_env.models import dictionary, kinds, old_files
from cntk_env.models.network import Network
from cntk_env.system import host, process

PROGRAMS = Path(__file__).parent.parent / "inside"
LIMIT = 3 * 3600


@dataclass(frozen=True)
class Reference:
    python: str
    variables: dict[str, str]
    folder: Path  # its files have plain names in here, since CNTK mangles others
    order: list[str] = field(default_factory=list)  # of a Keras model's inputs, by uid

    def _run(self, program: str, action: str, *arguments: str) -> Any:
        command = [self.python, "-B", str(PROGRAMS / program), *arguments]
        outcome = process.probe(command, LIMIT, self.variables, str(self.folder))
        if not outcome.reports:
            hint = ". The file may be damaged" if action != "evaluate" else ""
            raise CntkEnvError(f"CNTK, asked to {action} the model, {outcome.failure}{hint}")
        return outcome.reports[-1]

    def ask(self, action: str, *names: str) -> Any:
        return self._run("ask_model.py", action, action, *names)

    def describe(self, name: str) -> Any:
        described, places = self.ask("describe", name), {x: n for n, x in enumerate(self.order)}
        described["inputs"].sort(key=lambda each: places.get(each["uid"], -1))
        return described

    def _from_keras(self, file: kinds.ModelFile, run_code: bool) -> None:
        answer = self._run("from_keras.py", "load", "given", "renewed", *["--run-code"] * run_code)
        if "refused" in answer:
            raise CntkEnvError(f"{file.path} cannot be read: {answer['refused']}")
        self.order.extend(answer["inputs"])

    def take(self, file: kinds.ModelFile, run_code: bool) -> tuple[Network, str]:
        """Returns its network, and the name under which CNTK finds it."""
        host.alias(file.path.absolute(), self.folder / "given")
        name, entries = "given", file.entries
        if file.kind == "v1":
            self.ask("save", name, "renewed")
        elif file.is_keras:
            self._from_keras(file, run_code)
        if not entries:
            name, entries = "renewed", kinds.identify(self.folder / "renewed").entries
        network = old_files.mended(Network(entries))
        return network, name if network.entries is entries else self.write(network, "mended")

    def write(self, network: Network, name: str) -> str:
        dictionary.write(self.folder / name, network.entries)
        return name
