"""Saves as files, without CNTK. The comparison with the wheel has the rest."""

import os
from pathlib import Path

import pytest
from python import drafts, places
from support import write


def saving(text):
    return lambda draft: Path(draft).write_text(text)


def names_in(folder):
    return sorted(str(path.relative_to(folder)) for path in Path(folder).rglob("*"))


def read(name, suffixes=("",)):
    with drafts.readable(name, list(suffixes)) as found:
        return [Path(found + suffix).read_text() for suffix in suffixes]


def test_a_draft_that_fails_leaves_the_earlier_file():
    def interrupted(draft):
        Path(draft).write_text("half")
        raise KeyboardInterrupt

    write(Path("saved/model"), "earlier")
    with pytest.raises(KeyboardInterrupt):
        drafts.save("saved/model", interrupted)
    assert (names_in("saved"), read("saved/model")) == (["model"], ["earlier"])


def test_a_checkpoint_that_release_0_4_left_half_moved_is_completed():
    home = Path(f"saved/.cntk-saving-{os.geteuid()}")
    write(Path("saved/run"), "new model"), write(Path("saved/run.ckp"), "old state")
    write(home / "host@k3j2_x9a.whole-1/run.ckp", "new state")
    assert read("saved/run", ["", ".ckp"]) == ["new model", "new state"]
    assert names_in("saved") == ["run", "run.ckp"]


@pytest.mark.parametrize("earlier", [0, 5, 3 << 20])
@pytest.mark.parametrize("size", [0, 5, 3 << 20, 4 << 20])
def test_a_file_with_another_name_is_written_into(earlier, size):
    os.link(write(Path("saved/model"), "-" * earlier), "saved/other")
    text = "0123456" * (size // 7) + "x" * (size % 7)
    drafts.save("saved/model", saving(text))
    assert (names_in("saved"), read("saved/other") == [text]) == (["model", "other"], True)


def test_a_copy_that_was_killed_is_completed_after_its_folder_has_moved(monkeypatch):
    os.link(write(Path("saved/model"), "earlier" * 100), "saved/other")
    if not os.fork():
        seek = os.lseek  # the first write is at the start, and names the draft
        monkeypatch.setattr(os, "lseek", lambda *given: os._exit(0) if given[1] else seek(*given))
        drafts.save("saved/model", saving("new" * 100))
        os._exit(1)
    assert os.wait()[1] == 0
    Path("saved").rename("moved")
    assert read("moved/other") == ["new" * 100]
    drafts.save("moved/later", saving(""))
    assert names_in("moved") == ["later", "model", "other"]


def test_a_file_cannot_name_any_other_as_its_draft():
    precious = write(Path("work/content"), "mine").absolute()
    Path("model").write_bytes(places.MARK + bytes(precious) + b"\0")
    with pytest.raises(RuntimeError, match="was cut off"):
        read("model")
    assert precious.read_text() == "mine"
