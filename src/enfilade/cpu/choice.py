"""The choice between running compute shaders on a GPU and compiling them for the processor.

It follows from the adapters that there are, unless ENFILADE_TRAVERSAL is set.
"""

import os

from enfilade.gpu.adapters import chosen_adapter, has_adapter
from enfilade.scene import checks


def traces_on_cpu(*, is_arithmetic: bool = False) -> bool:
    """By default they are, unless there is a real GPU.

    A kernel that `is_arithmetic`, with few branches, is faster even on a software adapter, which
    runs several threads to a vector register.
    """
    setting = os.environ.get("ENFILADE_TRAVERSAL", "").strip().lower() or "auto"
    checks.one_of("auto", "cpu", "gpu")(setting, "ENFILADE_TRAVERSAL")
    if setting != "auto":
        return setting == "cpu"
    return not has_adapter() or (chosen_adapter().is_software and not is_arithmetic)
