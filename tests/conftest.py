import os
from pathlib import Path

import pytest
from hypothesis import settings

from tests.support.needs import require

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")

# A bake takes seconds, so only the tests that ask for `baking` get more than a guess at the light.
os.environ["ENFILADE_BAKE"] = "off"


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Whatever opens a real browser or a real window is slow."""
    for item in items:
        if {"browser", "display", "published"} & set(item.fixturenames):
            item.add_marker(pytest.mark.slow)


@pytest.fixture
def models():
    folder = Path(__file__).parents[2] / "shared" / "models"
    require(folder.is_dir(), "the sample models in ../shared/models")
    return folder


@pytest.fixture
def baking(monkeypatch):
    monkeypatch.delenv("ENFILADE_BAKE")


@pytest.fixture(params=["cpu", "gpu"])
def traversal(request, monkeypatch):
    monkeypatch.setenv("ENFILADE_TRAVERSAL", request.param)
    return request.param


@pytest.fixture(params=["whitted", "live"])
def renderer(request):
    return request.param
