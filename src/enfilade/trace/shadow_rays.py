"""How many shadow rays a hit may send. Every hit in a space reserves as many entries in the queue.

Whitted's tracer sends some to each light, and the path tracer one in all. A shadow catcher needs
more, for the sky; see `wgsl/shadow_catcher.wgsl`.
"""

from enfilade.trace.world import World

MAX_IN_A_WAVE = 1 << 21  # a dispatch can have 65,535 workgroups
CATCHER_PAIRS = 3  # of rays, in the path tracer
MAX_PATH_RAYS = 2 * CATCHER_PAIRS + 1


def has_shadow_catcher(world: World) -> bool:
    return any(use.material.is_shadow_catcher for use in world.uses)


def path_rays(world: World) -> int:
    return MAX_PATH_RAYS if has_shadow_catcher(world) else 1


def whitted_rays(world: World, soft_rays: int) -> int:
    """When each lamp that has a size gets `soft_rays`."""
    for_ambient = max(2 * soft_rays, 4) + 1 if has_shadow_catcher(world) else 0
    return world.shadow_rays(soft_rays) + for_ambient
