"""The choice between running compute shaders on a GPU and compiling them for the processor.

It follows from the adapters that there are, unless ENFILADE_TRAVERSAL is set.
"""

import os
from typing import TYPE_CHECKING, TypeAlias

from enfilade.cpu.threads import THREADS
from enfilade.gpu.adapters import chosen_adapter, has_adapter, may_have_gpu
from enfilade.scene import checks

if TYPE_CHECKING:
    from enfilade.cpu.runner import CpuRunner
    from enfilade.gpu.runner import Runner

AnyRunner: TypeAlias = "Runner | CpuRunner"


def new_runner(is_on_cpu: bool, threads: int = THREADS) -> AnyRunner:
    """LLVM and wgpu are each slow to import, so only the one that is chosen is."""
    if is_on_cpu:
        from enfilade.cpu.runner import CpuRunner

        return CpuRunner(threads)
    from enfilade.gpu.runner import Runner

    return Runner()


def runner_notes(is_on_cpu: bool) -> dict[str, str]:
    """Where the kernels ran, for a picture's statistics."""
    if is_on_cpu:
        return {"adapter": "none", "traversal": "CPU threads"}
    return {"adapter": str(chosen_adapter()), "traversal": "shader"}


def traces_on_cpu(*, is_arithmetic: bool = False) -> bool:
    """By default they are, unless there is a real GPU.

    A kernel that `is_arithmetic`, with few branches, is faster even on a software adapter, which
    runs several threads to a vector register.
    """
    setting = os.environ.get("ENFILADE_TRAVERSAL", "").strip().lower() or "auto"
    checks.one_of("auto", "cpu", "gpu")(setting, "ENFILADE_TRAVERSAL")
    if setting != "auto":
        return setting == "cpu"
    if not (is_arithmetic or may_have_gpu()):
        return True
    return not has_adapter() or (chosen_adapter().is_software and not is_arithmetic)
