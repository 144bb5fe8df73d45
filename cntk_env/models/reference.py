"""CNTK itself, in a child process: it knows the shapes, and its numbers are the right ones."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cntk_env.errors import CntkEnvError
from cntk_env.models import dictionary, kinds, old_files
from cntk_env.models.network import Network
from cntk_env.system import host, process

PROGRAM = Path(__file__).parent.parent / "inside/ask_model.py"
LIMIT = 3 * 3600


@dataclass(frozen=True)
class Reference:
    python: str
    variables: dict[str, str]
    folder: Path  # its files have plain names in here, since CNTK mangles others

    def ask(self, action: str, *names: str) -> Any:
        command = [self.python, "-B", str(PROGRAM), action, *names]
        outcome = process.probe(command, LIMIT, self.variables, str(self.folder))
        if not outcome.reports:
            hint = ". The file may be damaged" if action != "evaluate" else ""
            raise CntkEnvError(f"CNTK, asked to {action} the model, {outcome.failure}{hint}")
        return outcome.reports[-1]

    def take(self, file: kinds.ModelFile) -> tuple[Network, str]:
        """Returns its network, and the name under which CNTK finds it."""
        host.alias(file.path.absolute(), self.folder / "given")
        name, entries = "given", file.entries
        if file.kind == "v1":
            self.ask("save", name, "renewed")
            name, entries = "renewed", kinds.identify(self.folder / "renewed").entries
        network = old_files.mended(Network(entries))
        return network, name if network.entries is entries else self.write(network, "mended")

    def write(self, network: Network, name: str) -> str:
        dictionary.write(self.folder / name, network.entries)
        return name
