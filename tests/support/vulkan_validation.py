"""A pytest plugin that draws through Vulkan's validation layer, and fails a test that it faults.

Mesa forgives much that a real GPU's driver does not. Use it like this:

    PYTHONPATH=tests python -m pytest -p vulkan_validation tests/test_live.py
"""

import os
from pathlib import Path

import pytest

os.environ["VK_INSTANCE_LAYERS"] = "VK_LAYER_KHRONOS_validation"
os.environ["ENFILADE_ADAPTER"] = "Vulkan"


@pytest.fixture(autouse=True, scope="session")
def _layer_is_loaded():
    from enfilade.gpu.adapters import device

    device()
    is_loaded = "khronos_validation" in Path("/proc/self/maps").read_text()
    assert is_loaded, "Install the package vulkan-validationlayers."


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """The layer prints its findings, and pytest has captured them."""
    report = yield
    printed = "".join(text for name, text in report.sections if name.endswith(report.when))
    if errors := [line for line in printed.splitlines() if "Validation Error" in line]:
        report.outcome, report.longrepr = "failed", errors[0]
    return report
