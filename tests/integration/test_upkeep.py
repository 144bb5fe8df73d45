"""Cleaning, and taking packages from a colleague."""

import functools
import http.server
import json
import ssl
import threading
from pathlib import Path

import pytest
from doctoring import cured
from support import run, tool, write

from cntk_env.channel.store import Store
from cntk_env.system import files

TRAINED = "FeedForwardNet trained"
DIRECT = {"no_proxy": "127.0.0.1"}


def megabytes(folder):
    return int(run("du", "-sm", folder).stdout.split()[0])


def test_a_colleague_builds_nothing_and_can_clean_up(site, user, tmp_path):
    state, prefix = Path(user["CNTK_ENV_HOME"]), tmp_path / "mine"
    assert site.channel in tool("channel", "use", site.state).stdout
    made = tool("create", "--cpu", "-p", prefix)
    assert TRAINED in made.stdout
    assert "Building" not in made.stderr

    before, promised = megabytes(state), tool("clean", "--dry-run").stdout
    assert megabytes(state) == before
    assert tool("clean").stdout == promised.replace("Would free", "Freed")
    assert megabytes(state) < min(1000, before / 2)
    (prefix / "lib/cntk/deps/libzip.so.4").unlink()
    cured(prefix, "packages.files", "fail", "libzip")


@pytest.fixture
def serve(site, tmp_path):
    """Starts a web server with a copy of the site's packages, and gives its address."""
    (tmp_path / "served").mkdir()
    with files.lock(site.state / "lock", "Waiting for the other worker"):
        run("cp", "-al", site.state / "channel", tmp_path / "served")
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path / "served")
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:

        def start(certificate=None):
            if certificate:
                context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
                context.load_cert_chain(certificate)
                server.socket = context.wrap_socket(server.socket, server_side=True)
            threading.Thread(target=server.serve_forever, daemon=True).start()
            return f"http{'s' * bool(certificate)}://127.0.0.1:{server.server_port}"

        yield start
        server.shutdown()


def test_an_environments_own_tool_reads_https(site, serve, lacking, tmp_path):
    subject = ["-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1"]
    new = ["req", "-x509", "-newkey", "rsa:2048", "-nodes", "-keyout", "-"]
    certificate = write(tmp_path / "server.pem", run("openssl", *new, *subject).stdout)
    trust = dict.fromkeys(["CONDA_SSL_VERIFY", "REQUESTS_CA_BUNDLE"], certificate)
    use = [site.stack() / "bin/cntk-env", "channel", "use", address := serve(certificate)]
    assert f"{address}/channel" in run(*use, env=lacking | trust | DIRECT).stdout


@pytest.mark.parametrize("spoil", [lambda _: None, lambda record: {"sha256": record["sha256"]}])
def test_a_damaged_record_is_not_copied_in(serve, lacking, tmp_path, spoil):
    index = tmp_path / "served/channel/noarch/repodata.json"
    listed = json.loads(index.read_text())
    listed["packages.conda"] = {name: spoil(x) for name, x in listed["packages.conda"].items()}
    write(index, json.dumps(listed))
    ours = lacking["CNTK_ENV_HOME"] / "channel/noarch"  # it must not remember a later build
    Store(ours.parent).unlist([ours / x for x in listed["packages.conda"] if "activate" in x])
    tool("channel", "use", serve(), env=lacking | DIRECT)
    assert "is damaged" in tool("channel", "build", "--cpu", env=lacking | DIRECT, status=1).stderr
    assert not list(lacking["CNTK_ENV_HOME"].glob("channel/noarch/cntk-activate-*"))


def test_a_package_that_differs_from_its_hash_is_not_taken(serve, user, tmp_path):
    served, env = serve() + "/channel", user | DIRECT
    assert "cannot read" in tool("channel", "use", served + "/no", env=env, status=1).stderr
    tool("channel", "use", served, env=env)
    for package in tmp_path.glob("served/channel/*/cntk-opencv-*.conda"):
        package.unlink()
        package.write_text("something else")
    assert "does not have the sha256" in tool("create", "--cpu", env=env, status=1).stderr
    assert not list(Path(user["CNTK_ENV_HOME"]).glob("channel/*/cntk-opencv-*"))
    assert list(Path(user["CNTK_ENV_HOME"]).glob("channel/*/cntk-*.conda"))
