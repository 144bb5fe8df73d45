"""CNTK's own GPU code, compiled for the cards that came after it.

The files are kernels/FORMAT/cudaVERSION/CAPABILITY/NAME.fatbin. They are made in the state folder,
and copied into the environment's lib/cntk if that can be written to, so that they travel with it.
The bridge's cudart.c looks in both places. A capability's folder counts once it has the file
LIMITED. One without it was compiled with no limit on registers, and is compiled again.
"""

import os
import shutil
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from packaging.version import Version

from cntk_env import catalog
from cntk_env.gpu import compiler
from cntk_env.state.home import Home
from cntk_env.system import files, trees
from cntk_env.system.progress import step

FORMAT = 1
LIMITED = "limited-registers"


def _serves(compiled: str, card: str) -> bool:
    """Code runs on the later cards of its family too."""
    return Version(compiled).major == Version(card).major and Version(compiled) <= Version(card)


def _put_in_place(draft: Path, folder: Path) -> None:
    if not folder.exists():
        draft.rename(folder)
        return
    for file in sorted(draft.iterdir(), key=lambda path: path.name == LIMITED):  # the mark is last
        file.replace(folder / file.name)
    draft.rmdir()


@dataclass(frozen=True)
class Kernels:
    cntk_libraries: Path  # an environment's lib/cntk/lib
    cuda: str

    def _under(self, root: Path) -> Path:
        return root / f"kernels/{FORMAT}/cuda{self.cuda}"

    def _folders_in(self, root: Path) -> list[Path]:
        return sorted(self._under(root).glob("[0-9]*.[0-9]"), key=lambda path: Version(path.name))

    def _ready_in(self, root: Path) -> list[str]:
        return [folder.name for folder in self._folders_in(root) if (folder / LIMITED).exists()]

    def outdated(self) -> list[str]:
        """Lists the capabilities whose code in the environment may take too many registers."""
        present = (folder.name for folder in self._folders_in(self.cntk_libraries.parent))
        return [each for each in present if each not in self.own()]

    def own(self) -> list[str]:
        """Lists the capabilities whose code is in the environment itself."""
        return self._ready_in(self.cntk_libraries.parent)

    def needing_code(self, capabilities: Iterable[str]) -> list[str]:
        """Leaves out the cards that CNTK has code for, and those that this CUDA does not know."""
        entry = catalog.load().cudas.get(self.cuda)
        if not entry or not entry.families:
            return []
        first, last = Version(entry.families[0]), Version(entry.native_capability)
        return sorted(
            {each for each in capabilities if first <= Version(each) <= last}, key=Version
        )

    def lacking(self, capabilities: Iterable[str]) -> list[str]:
        ready = self.own() + self._ready_in(Home.locate().path)
        needing = self.needing_code(capabilities)
        return [card for card in needing if not any(_serves(each, card) for each in ready)]

    def ensure(self, capabilities: Iterable[str]) -> None:
        """Outdated code is renewed whatever the cards, since it was compiled for some purpose."""
        can_renew = os.access(self._under(self.cntk_libraries.parent), os.W_OK)
        outdated = self.outdated() if can_renew else []
        for card in self.needing_code([*capabilities, *outdated]):
            if card not in outdated and any(_serves(each, card) for each in self.own()):
                continue
            home = Home.locate().claim()
            shared = self._under(home.path)
            shared.mkdir(parents=True, exist_ok=True)
            with files.lock(shared / "lock", "Waiting for another cntk-env to compile CNTK ..."):
                if self.lacking([card]) or (
                    card in outdated and card not in self._ready_in(home.path)
                ):
                    self._compile(shared, card)
                for each in self._ready_in(home.path):
                    if _serves(each, card):
                        self._copy_in(shared / each)

    def _compile(self, shared: Path, capability: str) -> None:
        draft = shared / ".draft"
        trees.delete(draft)  # what a killed run left
        draft.mkdir()
        with step(f"Compiling CNTK's kernels for compute capability {capability}, once"):
            compiler.compile_into(draft, self.cntk_libraries, self.cuda, capability)
        (draft / LIMITED).touch()
        _put_in_place(draft, shared / capability)

    def _copy_in(self, folder: Path) -> None:
        place = self._under(self.cntk_libraries.parent)
        draft = place / f".draft-{os.getpid()}"
        with suppress(OSError):  # in a read-only environment, the state folder's copy serves
            shutil.copytree(folder, draft)
            _put_in_place(draft, place / folder.name)
        trees.delete(draft)
