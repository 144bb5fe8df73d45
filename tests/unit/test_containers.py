import pytest

from cntk_env.catalog import Variant
from cntk_env.errors import UsageError
from cntk_env.shipping import containers

GPU = Variant("2.6", "3.6", "gpu")


def test_a_gpu_image_declares_what_nvidias_runtime_needs():
    text = containers.dockerfile(GPU, "ubuntu:24.04", jupyter=False)
    assert "NVIDIA_DRIVER_CAPABILITIES=compute,utility" in text
    assert 'NVIDIA_REQUIRE_CUDA="cuda>=9.0"' in text
    assert "--gpus" in containers.run_command(GPU, "tag", jupyter=False)


@pytest.mark.parametrize("base", ["debian\nRUN id", "debian AS other", "$BASE", ""])
def test_a_base_image_is_only_a_name(base):
    with pytest.raises(UsageError, match="not the name of an image"):
        containers.dockerfile(GPU, base, jupyter=False)
