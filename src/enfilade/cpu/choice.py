"""Whether rays are traced on the processor."""

import os

from enfilade.gpu.adapters import chosen_adapter
from enfilade.scene import checks


def traces_on_cpu() -> bool:
    setting = os.environ.get("ENFILADE_TRAVERSAL", "").strip().lower() or "auto"
    checks.one_of("auto", "cpu", "gpu")(setting, "ENFILADE_TRAVERSAL")
    return chosen_adapter().is_software if setting == "auto" else setting == "cpu"
