"""Starting a kernel as Jupyter does, and as VS Code does."""

import json
import subprocess
from contextlib import contextmanager
from pathlib import Path

from jupyter_client import BlockingKernelClient
from jupyter_client.connect import write_connection_file

TRAIN = "import cntk; from cntk_check import feedforward; print(feedforward.train(cntk.cpu())[2])"


def execute(client, code, on_output=lambda: None):
    """Returns the reply, and what the code printed."""
    text = []

    def hook(message):
        if message["content"].get("name") == "stdout":
            text.append(message["content"]["text"])
            on_output()

    reply = client.execute_interactive(code, timeout=120, output_hook=hook, stop_on_error=False)
    return reply["content"], "".join(text)


def as_jupyter(argv, file, python):
    return [word.replace("{connection_file}", file) for word in argv]


def as_vs_code(argv, file, python):
    """It drops the placeholder and the word before it, and puts the environment's Python first."""
    at = argv.index("{connection_file}")
    return [python, *argv[1 : at - 1], *argv[at + 1 :], f"--f={file}"]


@contextmanager
def started(spec_folder, prefix, how, env):
    argv = json.loads((spec_folder / "kernel.json").read_text())["argv"]
    file, _ = write_connection_file(str(Path("a connection.json").absolute()), ip="127.0.0.1")
    variables = {name: str(value) for name, value in env.items()}
    kernel = subprocess.Popen(how(argv, file, prefix / "bin/python"), env=variables)
    client = BlockingKernelClient(connection_file=file)
    client.load_connection_file()
    client.start_channels(hb=False)
    try:
        client.wait_for_ready(120)
        yield client
    finally:
        client.stop_channels()
        kernel.kill()
        kernel.wait()


def assert_starts_activated(spec_folder, prefix, how, env):
    with started(spec_folder, prefix, how, env) as client:
        code = "import cntk, os; print(os.environ['PATH'].split(':')[0])"
        assert execute(client, code)[1] == f"{prefix}/bin\n"
