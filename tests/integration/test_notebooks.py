"""The kernel, driven by a current Jupyter that knows nothing of the environment."""

import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig

import nbclient
import nbformat
import pytest
from jupyter_client.manager import start_new_kernel
from kernel_clients import TRAIN, execute
from playwright.sync_api import expect, sync_playwright
from support import needs, run, slow, tool

from cntk_env import environments
from cntk_env.environments import jupyter


def install(prefix):
    tool("kernel", "install", "-p", prefix)
    return jupyter.of(prefix)[0].folder.name


@pytest.mark.parametrize("python", ["3.6", "2.7", slow("3.5")])
def test_it_trains_and_survives_an_interrupt_and_a_restart(site, python, user):
    name = install(site.stack(python))
    servers = {"PYTHONPATH": sysconfig.get_path("stdlib"), "PYTHONHOME": sys.base_prefix}
    manager, client = start_new_kernel(kernel_name=name, env=user | servers)
    try:
        assert float(execute(client, TRAIN)[1]) < 0.1
        forever = (
            "import sys\nprint('on'); sys.stdout.flush()\nwhile 1: feedforward.time.sleep(.01)"
        )
        assert execute(client, forever, manager.interrupt_kernel)[0]["ename"] == "KeyboardInterrupt"
        assert execute(client, "print(cntk.__version__)")[1] == "2.7\n"
        manager.restart_kernel()
        client.wait_for_ready(120)
        assert execute(client, "cntk")[0]["ename"] == "NameError"
        assert float(execute(client, TRAIN)[1]) < 0.1
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
    assert not os.path.exists(user["CNTK_ENV_HOME"] + "/checks")  # the check never held it up


def test_a_kernel_for_the_cpu_gives_it_to_a_notebook_that_asks_for_a_gpu(site, user):
    def device_after(*options):
        tool("kernel", "install", "-p", site.stack(), *options)
        name = jupyter.install(environments.at(site.stack())).folder.name  # as `upgrade` renews it
        manager, client = start_new_kernel(kernel_name=name, env=user)
        try:
            reply, printed = execute(client, "import cntk; print(cntk.gpu(0))")
            return reply.get("ename", printed)
        finally:
            client.stop_channels()
            manager.shutdown_kernel(now=True)

    assert device_after("--cpu") == "CPU\n"
    assert device_after() == "ValueError"


def test_a_jupyter_inside_lists_and_starts_it_with_no_set_up(site, user):
    prefix = site.stack("3.6", "gpu")
    specs = json.loads(run(prefix / "bin/jupyter-kernelspec", "list", "--json").stdout)
    spec = specs["kernelspecs"]["cntk-2.7-py36-gpu"]["spec"]
    assert spec["display_name"] == "CNTK 2.7 (Python 3.6, GPU)"
    code = (
        "from jupyter_client.manager import run_kernel\n"
        "with run_kernel(kernel_name='cntk-2.7-py36-gpu') as client:\n"
        f"    client.execute_interactive({TRAIN!r})"
    )
    assert float(run(prefix / "bin/python", "-c", code).stdout) < 0.1


def test_two_environments_of_one_name_keep_their_kernels(copy, tmp_path):
    (tmp_path / "other").mkdir()
    first, second = copy(), copy(name="other/env")
    assert install(first) != install(second)
    assert len({kernel.title for kernel in jupyter.installed()}) == 2
    tool("kernel", "remove", "-p", first)
    assert [kernel.prefix for kernel in jupyter.installed()] == [second]


def test_the_starter_notebook_runs(full):
    notebook = nbformat.read(full / "share/cntk/starter.ipynb", 4)
    nbclient.execute(notebook, kernel_name=install(full))
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    text = "".join(output.get("text", "") for output in outputs)
    assert "CNTK 2.7 on CPU" in text
    assert float(re.search(r"Error on new points: (\S+)", text)[1]) < 0.1
    assert "net.onnx" in text
    assert any("image/png" in output.get("data", {}) for output in outputs)


def test_jupyterlabs_launcher_offers_it(site, tmp_path):
    needs("chromium")
    install(site.stack())
    options = ["--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=0"]
    options += ["--LabApp.news_url=None", "--LabApp.extension_manager=readonly"]
    options += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    server = subprocess.Popen(["jupyter-lab", *options], stderr=subprocess.PIPE, text=True)
    try:
        address = r"http://127\S+token=[0-9a-f]+"
        url = next(found[0] for line in server.stderr if (found := re.search(address, line)))
        with sync_playwright() as playwright:
            env = os.environ | {"TMPDIR": "/tmp"}  # ours is too long for the name of a socket
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), env=env)
            page = browser.new_page()
            page.set_default_timeout(120_000)
            page.goto(url)
            page.locator('.jp-LauncherCard[title="CNTK 2.7 (Python 3.6, CPU)"]').first.click()
            page.get_by_text("CPU) | Idle").wait_for()
            page.locator(".jp-Cell .cm-content").fill(TRAIN)
            page.keyboard.press("Shift+Enter")
            output = page.locator(".jp-OutputArea-output").first
            expect(output).to_have_text(re.compile(r"^0\.0\d+\s*$"), timeout=120_000)
            page.screenshot(path=site.state / "logs/jupyterlab.png")
    finally:
        server.terminate()
        server.communicate()
