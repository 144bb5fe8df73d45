"""The places that `channel use` takes."""

import json

import pytest
from support import write

from cntk_env import cli
from cntk_env.channel import colleague
from cntk_env.state.home import Home


@pytest.mark.parametrize(
    ("place", "words"),
    [
        ("~nobody-at-all/x", "nobody-at-all"),
        ("http://[127.0.0.1/x", "is not an address"),
        ("ftp://127.0.0.1/x", "give a folder"),
        ("gone", "cannot read"),
    ],
)
def test_a_bad_place_gets_a_message(capsys, place, words):
    assert cli.main(["channel", "use", place]) > 0
    assert words in capsys.readouterr().err
    assert colleague.address(Home.locate()) is None


@pytest.mark.parametrize("part", ["", "channel"])
def test_a_state_folder_stands_for_its_channel(tmp_path, part):
    state = tmp_path / "their state"
    for folder in (state, state / "channel"):
        write(folder / "cntk-env.json", json.dumps({"format": 1}))
    write(state / "channel/noarch/repodata.json", json.dumps({"packages.conda": {}}))
    assert cli.main(["channel", "use", (state / part).as_uri()]) == 0
    assert colleague.address(Home.locate()) == (state / "channel").as_uri()
