"""A wavefront and its queues, as `player/tracer.js` runs them for a picture or the inspector."""

from typing import Any, cast

from enfilade.cpu.choice import AnyRunner
from enfilade.trace.queues import Queues
from enfilade.trace.wavefront import Wavefront

BOUNCES = 8
NO_RUNNER = cast(AnyRunner, None)  # nothing is run while a page is packed


def described_wavefront(wavefront: Wavefront, soft_rays: int) -> dict[str, Any]:
    return {
        "job": wavefront.job,
        "fields": wavefront.own_fields(soft_rays),
        "generate": wavefront.generate,
        "paths": wavefront.commands(BOUNCES),
        "portalShadows": wavefront.portal_shadows,
    }


def described_queues(queues: Queues, *more: str) -> dict[str, Any]:
    """`more` are the names of other bindings that the page writes."""
    named = {name: queues.bindings[name] for name in ("counters", "radiance", "pixels", *more)}
    return named | {"allSlots": queues.all_slots, "slots": queues.slots}
