"""Container images, built by buildah on a local Debian base."""

import json
import shlex

import pytest
from support import needs_root, run, tool

pytestmark = pytest.mark.slow
TRAINED = "FeedForwardNet trained on the CPU, to an error of 0.069"
ASK = 'import urllib.request as r; r.urlopen("http://127.0.0.1:8888/api/contents")'


@pytest.fixture
def build(site, builder, trixie, tmp_path):
    """Returns what `dockerfile` printed, the image's settings, and a way to run a line in it."""

    def make(*options):
        needs_root("build an image")
        site.stack()
        printed = tool("dockerfile", "--base", "localhost/base", *options, env=builder).stdout
        storage = ["--root", tmp_path / "images", "--runroot", tmp_path / "run"]
        buildah = ["buildah", *storage, "--storage-driver", "vfs"]
        base = run(*buildah, "from", "scratch").stdout.strip()
        run(*buildah, "add", base, trixie, "/")
        run(*buildah, "config", "--env", "PATH=/usr/bin:/bin", base)
        run(*buildah, "commit", "--rm", base, "localhost/base")
        run(*buildah, "bud", "--isolation", "chroot", "--pull-never", "-t", "cntk", "cntk-image")

        config = json.loads(run(*buildah, "inspect", "cntk").stdout)["OCIv1"]["config"]
        container = run(*buildah, "from", "--pull-never", "cntk").stdout.strip()
        inside = [*buildah, "run", "--isolation", "chroot", container, "--", *config["Entrypoint"]]
        return printed, config, lambda line: run(*inside, "sh", "-ec", line).stdout

    return make


def test_the_jupyter_image_trains_as_a_plain_user(build):
    printed, config, inside = build("--jupyter")
    assert "-p 127.0.0.1:8888:8888" in printed
    serve = f"{shlex.join(config['Cmd'])} >log 2>&1 & sleep 10; python -c '{ASK}' 2>&1 || kill $!"
    assert "HTTP Error 403" in inside(serve)  # it wants a token
    steps = "id -u; echo $LD_LIBRARY_PATH; jupyter notebook --version; cntk-env check"
    assert inside("ls -A ~/.local/share/cntk-env/checks/.container/opt/cntk").count(".latest") == 1
    assert inside(steps).splitlines() == ["1000", "/opt/cntk/lib/cntk/lib", "6.3.0", TRAINED + "."]


def test_the_gpu_image_builds_and_trains_with_no_gpu(build):
    printed, config, inside = build("--gpu", "--python", "2.7")
    assert "--gpus all" in printed
    assert "NVIDIA_REQUIRE_CUDA=cuda>=10.0" in config["Env"]
    assert inside("cntk-env check").startswith(TRAINED + ". No GPU is in use")
    assert inside("find /opt /home -name '*.conda' -o -name pkgs") == ""


def test_an_image_of_an_environment_has_what_pip_put_there(build, builder, tmp_path):
    tool("create", "--cpu", "--no-kernel", "-p", tmp_path / "mine", env=builder)
    tool("run", "-p", tmp_path / "mine", "--", "python", "-m", "ensurepip", env=builder)
    run(tmp_path / "mine/bin/python", "-m", "pip", "install", "easydict==1.9")
    _, _, inside = build("-p", tmp_path / "mine")
    assert inside("python -c 'import easydict' && cntk-env check").startswith(TRAINED)
