"""The check with Vulkan's validation layer can fail."""

import os
from pathlib import Path

import pytest

from tests.support.needs import require
from tests.support.programs import python

TESTS = """
import wgpu.backends.wgpu_native as native
import enfilade as ef

def test_as_it_is():
    ef.render(ef.Object(ef.Box()), (8, 8), renderer="live")

def test_with_no_stencil_reference(monkeypatch):
    encoder = native.GPURenderPassEncoder
    for name in ("set_pipeline", "draw", "draw_indexed", "set_bind_group"):
        monkeypatch.setattr(encoder, name, lambda *_: None)
    test_as_it_is()
"""


@pytest.mark.slow
def test_a_bundle_with_no_pipeline_before_it_is_caught(tmp_path):
    layers = Path("/usr/share/vulkan/explicit_layer.d")
    require(any(layers.glob("*khronos_validation*")), "Vulkan's validation layer")
    (tmp_path / "test_two.py").write_text(TESTS)
    paths = os.pathsep.join(
        [str(Path(__file__).parents[1] / "support"), os.environ.get("PYTHONPATH", "")]
    )
    said = python(tmp_path, "-m", "pytest", "-p", "vulkan_validation", PYTHONPATH=paths).stdout
    assert "1 failed, 1 passed" in said and "VUID-vkCmdDrawIndexed" in said, said
    assert "FAILED test_two.py::test_with_no_stencil_reference" in said
