"""Work reaches the GPU in parts that no driver's watchdog minds, and a lost device is survived."""

from types import SimpleNamespace

import numpy as np
import pytest

import enfilade as ef
from enfilade import sdf
from enfilade.gpu import descriptors as d
from enfilade.gpu import dispatching, runner
from enfilade.gpu.adapters import Adapter, device
from enfilade.gpu.runner import Runner
from enfilade.gpu.shaders import generated, shader
from tests.support.programs import output_of

COUNTING = shader(
    generated(
        "@group(0) @binding(0) var<storage, read_write> visits: array<atomic<u32>>;",
        "@compute @workgroup_size(64)",
        "fn main(@builtin(global_invocation_id) id: vec3u) { atomicAdd(&visits[id.x], 1u); }",
    )
)


def counting(workgroups):
    """With room for the threads of a last block, which must not be run."""
    visits = d.Buffer("STORAGE|COPY_SRC", 4 * 64 * (workgroups + dispatching.BLOCK))
    groups = (COUNTING.bind(visits=visits),)
    return d.Dispatch(d.ComputePipeline(COUNTING), groups, workgroups), visits


def counts(gpu, visits):
    return gpu.read(visits, np.uint32, visits.size // 4)


@pytest.mark.parametrize("workgroups", [1, 16, 17, 100, 4096, 70_001])
def test_every_thread_runs_once_for_each_dispatch(workgroups):
    (dispatch, visits), gpu = counting(workgroups), Runner()
    gpu.run([dispatch] * 3)
    found = counts(gpu, visits)
    assert (found[: 64 * workgroups] == 3).all() and not found[64 * workgroups :].any()


def test_no_submission_is_long_though_the_cost_differs_from_place_to_place(monkeypatch):
    """On a pretended clock: a picture of cheap sky, and then one whose lower half is dear."""
    (dispatch, visits), gpu = counting(8192), Runner()
    costs, before, spent = np.full(8192, 1e-7), np.zeros(8192), []
    submit, meter = Runner._submit, Runner()
    meter._objects = gpu._objects

    def metered(self):
        submit(self)
        if self is gpu:
            now = counts(meter, visits)[: 64 * 8192 : 64]
            spent.append((now - before) @ costs)
            before[:] = now

    monkeypatch.setattr(Runner, "_submit", metered)
    monkeypatch.setattr(runner, "time", SimpleNamespace(perf_counter=lambda: sum(spent)))
    gpu.run([dispatch])
    assert np.count_nonzero(spent) <= 3
    costs[4096:] = 0.003  # twelve seconds in all
    gpu.run([dispatch] * 2)
    assert (before == 3).all() and max(spent) < 1
    costs[:] = 1e-5  # each is short, but not many together
    gpu.run([dispatch] * 40)
    assert (before == 43).all() and max(spent) < 1


def test_thousands_of_passes_are_submitted_a_few_hundred_at_a_time(monkeypatch):
    (dispatch, visits), gpu, submitted = counting(1), Runner(), []
    submit = device().queue.submit
    monkeypatch.setattr(device().queue, "submit", lambda work: submitted.append(submit(work)))
    gpu.run([dispatch] * 2000)
    assert len(submitted) == 8 and counts(gpu, visits)[0] == 2000


@pytest.mark.slow
def test_on_a_gpu_a_still_of_fields_is_drawn_in_bands_to_the_same_picture(monkeypatch):
    scene = ef.Scene(
        ef.Object(sdf.sphere(0.4), ef.Glass(), position=(0.3, 0, 0.5)),
        ef.Object(sdf.sphere(0.5), position=(0, 0, -1)),
        ef.Object(ef.Rectangle(4), ef.Mirror(), position=(0, -0.5, 0), rotation=(-90, 0, 0)),
        ef.Portal(ef.Opening(1, (-0.8, 0, 0)), ef.Opening(1, (0, 0, -3))),
        ef.PointLight((1, 3, 2), intensity=12, shadows=False),
        camera=ef.Camera((0, 0.5, 3), (0, 0, 0)),
    )
    whole = ef.render(scene, (64, 48), renderer="live", samples=1).linear
    scissors, render = [], Runner._render
    monkeypatch.setattr(Runner, "_render", lambda *a: scissors.append(a[2].scissor) or render(*a))
    monkeypatch.setattr(Adapter, "is_software", False)
    monkeypatch.setattr("enfilade.live.stills._BAND_PIXELS", 64 * 7)
    banded = ef.render(scene, (64, 48), renderer="live", samples=1).linear
    assert (0, 42, 64, 6) in scissors and whole.std() > 0.01 and (banded == whole).all()


def test_a_device_lost_at_any_moment_gives_an_error_and_the_next_job_works(tmp_path):
    said = output_of(
        tmp_path,
        """
        from enfilade.gpu.runner import Runner

        for name in ("write", "run", "_submit", "_mapped"):
            real = getattr(Runner, name)
            setattr(Runner, name, lambda self, *given: self._device.destroy() or real(self, *given))
            print(grey(0.5, "whitted", size=64))
            setattr(Runner, name, real)
        print(grey(0.5, "live"))
        """,
        ENFILADE_TRAVERSAL="gpu",
    )
    assert ["was lost" in line for line in said[:4]] == [True] * 4 and said[4] == "0.5"
