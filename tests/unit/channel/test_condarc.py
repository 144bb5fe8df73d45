import os
import textwrap
from pathlib import Path

import pytest
from ruamel.yaml import YAML
from support import write

from cntk_env.channel import condarc, registration
from cntk_env.errors import CntkEnvError

CHANNEL = Path("/data/Zoë's #1: state/channel")
USUAL = "# mine\nchannels:\n    - conda-forge   # first\nssl_verify: 'yes'\n"
OTHERS = "custom_multichannels:\n  lab:  # ours\n    - one\n# the end\nchannels: [a]\n"


@pytest.fixture
def file():
    return Path.home() / ".condarc"


def names(file):
    return YAML().load(file.read_text("utf-8-sig"))["custom_multichannels"]


@pytest.mark.parametrize(
    "text",
    [
        "",
        "# only a comment\n",
        USUAL,
        USUAL.replace("\n", "\r\n"),
        OTHERS,
        textwrap.indent(USUAL, "  "),
        textwrap.indent(OTHERS, "    "),
    ],
)
def test_register_then_unregister_gives_the_file_back(file, text):
    file.write_bytes(text.encode())
    for _ in range(2):
        condarc.register("ourchannel", CHANNEL)
    state = "file:///data/Zo%C3%AB%27s%20%231%3A%20state"
    assert names(file)["ourchannel"] == [f"{state}/channel", f"{state}/./channel/dependencies"]
    before = YAML().load(text) or {}
    assert YAML().load(file.read_text()).get("channels") == before.get("channels")
    for line in text.splitlines():
        assert line in file.read_text()
    condarc.unregister("ourchannel", CHANNEL)
    assert file.read_bytes() == text.encode()


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffssl_verify: false",
        "{ssl_verify: false}",
        "ssl_verify: false\ncustom_multichannels:\n",
    ],
)
def test_other_spellings(file, text):
    file.write_text(text)
    condarc.register("ourchannel", CHANNEL)
    assert list(names(file)) == ["ourchannel"]
    assert "ssl_verify: false" in file.read_text()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"channels: [", "not valid YAML"),
        (b"a: caf\xe9", "not valid YAML"),
        (b"- a list", "not a mapping"),
        (b"custom_multichannels: {ourchannel: [theirs]}", "other channels"),
    ],
)
def test_a_file_that_cannot_take_the_name_is_left_alone(file, content, cause):
    file.write_bytes(content)
    for action in (condarc.register, condarc.unregister):
        with pytest.raises(CntkEnvError, match=cause):
            action("ourchannel", CHANNEL)
    assert file.read_bytes() == content


def test_condarc_is_honoured_through_a_link_with_its_mode(file, tmp_path, monkeypatch):
    real = tmp_path / "dotfiles"
    real.write_text(USUAL)
    real.chmod(0o600)
    (tmp_path / "link.yml").symlink_to(real)
    monkeypatch.setenv("CONDARC", str(tmp_path / "link.yml"))
    condarc.register("lab", CHANNEL)
    assert "lab" in names(real)
    assert os.stat(real).st_mode & 0o777 == 0o600
    assert not file.exists()


def test_a_file_of_a_name_that_conda_ignores_is_not_used(file, monkeypatch):
    team = write(Path("team.rc").absolute(), USUAL)
    monkeypatch.setenv("CONDARC", str(team))
    assert condarc.register("ourchannel", CHANNEL) == file
    assert (list(names(file)), team.read_text()) == (["ourchannel"], USUAL)


@pytest.mark.parametrize("place", [CHANNEL, Path("/where it was/channel")])
@pytest.mark.parametrize("name", [".condarc", "team.rc"])
def test_an_entry_of_the_last_release_is_replaced_or_taken_out(file, monkeypatch, place, name):
    entry = f'custom_multichannels:\n  "lab":\n    - {place.as_uri()}\n    - conda-forge\n'
    holder = write(file.with_name(name), USUAL + entry)
    monkeypatch.setenv("CONDARC", str(holder))
    assert condarc.unregister("lab", CHANNEL) == holder
    assert holder.read_text() == USUAL

    holder.write_text(USUAL + entry)
    assert [(e.name, e.folder, e.holds_conda_forge) for e in registration.entries()] == [
        ("lab", place, True)
    ]
    condarc.register("lab", CHANNEL)
    assert [(e.file, e.folder, e.holds_conda_forge) for e in registration.entries()] == [
        (file, CHANNEL, False)
    ]
    assert holder.read_text().startswith(USUAL)


def test_a_users_own_channel_beside_conda_forge_is_not_taken_for_ours(file, tmp_path):
    (tmp_path / "channel").mkdir()
    text = f"custom_multichannels: {{lab: ['{tmp_path.as_uri()}/channel', conda-forge]}}"
    file.write_text(text)
    with pytest.raises(CntkEnvError, match="other channels"):
        condarc.register("lab", CHANNEL)
    assert (registration.entries(), file.read_text()) == ([], text)
