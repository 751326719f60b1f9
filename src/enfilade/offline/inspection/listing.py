"""A ray tree as the lines of a table, for a terminal, a notebook and the inspector's panel.

Each ray has a line, and under it come the terms of light that it found, and then its children. The
light of all the lines adds up to the pixel, however few there is room for: a branch that does not
fit is folded into one line, which has all its light. All but `as_text` is portable Python, which
pages run too.
"""

from bisect import insort
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from enfilade.arrays import Array
from enfilade.offline.inspection.rays import Ray, total, triple

if TYPE_CHECKING:
    from enfilade.offline.inspection.ray_tree import RayTree

MAX_LINES = 20  # in the inspector's panel
_MAX_TERMS = 8  # lines for the light at one hit
_DEEPEST_INDENT = 10
_KINDS = {"camera": "camera ray", "transmission": "straight on", "portal": "beyond, it"}


@dataclass(frozen=True, eq=False)
class Line:
    text: str
    light: Array | None = None  # None for a ray whose light is on the lines below it
    rays: Sequence[Ray] = ()  # that it is about
    depth: int = 0
    number: int = 0  # from 1, if it is a ray's own line
    detail: str = ""  # the numbers to check another tracer against


def title_of(tree: "RayTree") -> str:
    (x, y), (width, height) = tree.pixel, tree.size
    return (
        f"Pixel ({x}, {y}) of {width}×{height}, {tree.renderer}, {_count(tree.samples, 'sample')}"
    )


def sum_label(tree: "RayTree") -> str:
    return f"Sum, before {' and '.join(tree.passes)}" if tree.passes else "Sum: the pixel"


def lines_of(rays: Sequence[Ray], most: int, faintest: float = 0) -> list[Line]:
    """At `most` so many. The brightest branches are the first to be unfolded.

    One whose weight is under `faintest` times its camera ray's stays folded.
    """
    totals = [ray.light for ray in rays]
    for ray in reversed(rays):
        if ray.parent:
            totals[ray.parent.number] = totals[ray.parent.number] + totals[ray.number]
    roots = [ray for ray in rays if ray.parent is None]
    shown = roots if len(roots) <= most // 2 else roots[: max(most // 4, 1)]
    rest = roots[len(shown) :]

    terms: dict[int, list[Line]] = {}  # of the rays that are unfolded, by their numbers
    room = most - len(shown) - bool(rest)
    waiting = sorted((totals[ray.number].sum(), -ray.number) for ray in shown)  # the next is last
    while waiting:
        ray = rays[-waiting.pop()[1]]
        own, children = _terms(ray), _followed(ray)
        is_faint = ray.weight.max() < faintest * roots[0].weight.max()
        if len(own) + len(children) <= room and not is_faint:
            terms[ray.number], room = own, room - len(own) - len(children)
            for child in children:
                insort(waiting, (totals[child.number].sum(), -child.number))

    lines: list[Line] = []
    stack, number = [(ray, 0) for ray in reversed(shown)], 0
    while stack:
        (ray, depth), number = stack.pop(), number + 1
        line = Line(_described(ray), None, (ray,), depth, number, _detail(ray))
        if ray.number not in terms:
            branch, light = ray.branch(), totals[ray.number]
            more = f" (+{_count(len(branch) - 1, 'ray')})" if len(branch) > 1 else ""
            lines.append(replace(line, text=line.text + more, light=light, rays=branch))
            continue
        deeper = min(depth + 1, _DEEPEST_INDENT)
        lines.extend([line, *(replace(term, depth=deeper) for term in terms[ray.number])])
        stack.extend((child, deeper) for child in reversed(_followed(ray)))
    if rest:
        light = total([totals[ray.number] for ray in rest])
        lines.append(Line(_count(len(rest), "more sample"), light))
    return lines


def figure(number: float) -> str:
    """In five letters or so."""
    if abs(number) < 9.9995:
        return f"{number:.3f}"
    return f"{number:.4g}" if abs(number) < 1e4 else f"{number:.0e}"


def as_text(tree: "RayTree", most: int) -> str:
    def row(text: str, light: Array | None) -> str:
        return ("".join(f"{n:9.4f}" for n in light) if light is not None else "").ljust(30) + text

    rows = [title_of(tree), "      red    green     blue"]
    for line in lines_of(tree.rays, most):
        indent, number = "  " * line.depth, f"{line.number}. " * bool(line.number)
        rows.append(row(f"{indent}{number}{line.text}", line.light))
        under = indent + " " * (len(number) or 2)
        rows += [row(under + facts, None) for facts in line.detail.splitlines()]
    levels = tuple(tree.levels(tree.traced).tolist())
    return "\n".join([*rows, row(f"{sum_label(tree)}, shown as {levels}", tree.traced)])


def _followed(ray: Ray) -> list[Ray]:
    """Its children but for shadow rays, the weightier first."""
    children = (child for child in ray.children if child.kind != "shadow")
    return sorted(children, key=lambda child: -child.weight.max())


def _described(ray: Ray) -> str:
    if ray.outcome == "portal":
        beyond = [child.room for child in ray.children if child.room not in ("", ray.room)]
        end = f"enters a portal to {beyond[0]}" if beyond else "enters a portal"
    else:
        end = f"hits {ray.object_name}" if ray.object_name else "hits nothing"
    return f"{_KINDS.get(ray.kind, ray.kind)} {end}"


def _detail(ray: Ray) -> str:
    facts = f"weight {triple(ray.weight)}; direction {triple(ray.direction)}"
    if ray.distance < np.inf:
        facts += f"\nafter {ray.distance:.5g} m, at {triple(ray.end)}"
    return facts if ray.normal is None else f"{facts}; normal {triple(ray.normal)}"


def _terms(ray: Ray) -> list[Line]:
    """The light that a ray finds itself, and that which its shadow rays bring."""
    lines = [Line(name, light, (ray,)) for name, light in ray.terms.items()]
    lines.extend(_shadow_lines(ray))
    if len(lines) <= _MAX_TERMS:
        return lines
    lines = sorted(lines, key=lambda line: 0 if line.light is None else -line.light.sum())
    kept, rest = lines[: _MAX_TERMS - 1], lines[_MAX_TERMS - 1 :]
    light = total([line.light for line in rest if line.light is not None])
    rays = [each for line in rest for each in line.rays]
    return [*kept, Line(f"{len(rest)} fainter lights", light, rays)]


def _shadow_lines(ray: Ray) -> list[Line]:
    """One for each light. A shadow ray that crosses portals has a stretch in each space."""
    by_source: dict[str, list[list[Ray]]] = {}
    for stretches in (child.branch() for child in ray.children if child.kind == "shadow"):
        by_source.setdefault(stretches[-1].source, []).append(stretches)
    return [_shadow_line(ray, source, group) for source, group in by_source.items()]


def _shadow_line(ray: Ray, source: str, group: list[list[Ray]]) -> Line:
    ends = [stretches[-1] for stretches in group]
    arrived = [end.outcome for end in ends].count("arrived")
    if 0 < arrived < len(ends) or arrived > 1:
        outcome = f"{arrived} of {len(ends)} shadow rays arrive"
    elif arrived:
        outcome = "shadow ray arrives"
    else:
        names = [end.object_name for end in ends if end.object_name]
        commonest = max(names, key=lambda name: names.count(name), default="")
        outcome = f"blocked by {commonest}" if commonest else "blocked"
    rays = [stretch for stretches in group for stretch in stretches]
    way = " through a portal" if any(stretch.outcome == "portal" for stretch in rays) else ""
    light = total([stretch.light for stretch in rays])
    return Line(f"{source}{way}: {outcome}", light, rays, detail=_shadow_detail(ray, group))


def _shadow_detail(ray: Ray, group: list[list[Ray]]) -> str:
    firsts = [stretches[0] for stretches in group]
    lights = [each.unblocked for each in firsts if each.unblocked is not None]
    facts = [f"unblocked {triple(total(lights))}"] if lights else []
    if len(firsts) == 1 and ray.normal is not None:
        direction = firsts[0].direction
        facts.extend([f"direction {triple(direction)}", f"n·l {direction @ ray.normal:.4g}"])
    return "; ".join(facts)


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
