"""COLLADA's transforms and animations: elements go in, and matrices and keyframes come out.

A node's matrix is the product of its transform elements, in order. An animation's *channel* drives
some of the numbers in one of those. So the product is evaluated at many times, and the matrices
are taken apart into translations, rotations and scales. Curves are followed in straight lines.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple
from xml.etree.ElementTree import Element

import numpy as np

from enfilade.arrays import Array, unit
from enfilade.io.interchange.description import ClipData, frame_times, pose_keys

TRANSFORMS = {"matrix": 16, "translate": 3, "rotate": 4, "scale": 3, "lookat": 9}  # their numbers
_MEMBERS = {"X": 0, "Y": 1, "Z": 2, "ANGLE": 3}
# A node's id, a transform's sid, and perhaps a member: ".X", "(2)" or "(3)(0)".
_TARGET = re.compile(r"(.+?)/([^/(]+?)(?:\.(X|Y|Z|ANGLE)|\((\d+)\)(?:\((\d+)\))?)?")


class _Channel(NamedTuple):
    transform: Element
    first: int  # of the transform's numbers that it drives
    times: Array
    values: Array


def matrix_of(node: Element) -> Array:
    return _matrices(node, [], np.zeros(1))[0]


def _matrices(node: Element, channels: Sequence[_Channel], times: Array) -> Array:
    product = np.tile(np.eye(4), (len(times), 1, 1))
    for element in (each for each in node if each.tag in TRANSFORMS):
        if len(rest := _floats(element)) != TRANSFORMS[element.tag]:
            raise ValueError(f"<{element.tag}> needs {TRANSFORMS[element.tag]} numbers")
        numbers = np.tile(rest, (len(times), 1))
        for channel in (each for each in channels if each.transform is element):
            for column, values in enumerate(channel.values.T, channel.first):
                numbers[:, column] = np.interp(times, channel.times, values)
        product = product @ _transform(element.tag, numbers)
    return product


def _transform(kind: str, numbers: Array) -> Array:
    if kind == "matrix":
        return numbers.reshape(-1, 4, 4)
    matrices = np.tile(np.eye(4), (len(numbers), 1, 1))
    if kind == "scale":
        matrices[:, :3, :3] *= numbers[:, None]
    elif kind == "rotate":  # Rodrigues' formula, in which K is "cross with the axis"
        k = np.cross(np.eye(3), unit(numbers[:, None, :3]))
        angle = np.radians(numbers[:, 3, None, None])
        matrices[:, :3, :3] += np.sin(angle) * k + (1 - np.cos(angle)) * k @ k
    else:
        matrices[:, :3, 3] = numbers[:, :3]
    if kind == "lookat":
        back = unit(numbers[:, :3] - numbers[:, 3:6])
        right = unit(np.cross(numbers[:, 6:], back))
        matrices[:, :3, :3] = np.stack([right, np.cross(back, right), back], axis=-1)
    return matrices


def _floats(element: Element | None) -> Array:
    return np.array([] if element is None else (element.text or "").split(), float)


def clips_of(root: Element, index: dict[Element, int], lacks: list[str]) -> list[ClipData]:
    """The file's clips; or, if it names none, all of its animations as one."""
    nodes = {node.get("id"): node for node in index}
    by_url = {f"#{each.get('id')}": each for each in root.iterfind("library_animations//*[@id]")}

    def clip(name: str, animations: Iterable[Element], start: float, end: float) -> ClipData:
        by_node = defaultdict(list)
        for channel in (each for animation in animations for each in animation.iter("channel")):
            try:
                node, read = _channel(channel, nodes, by_url)
                by_node[node].append(read)
            except (ValueError, KeyError):
                lacks.append("an animation of something other than a node's place is left out")
        end = min(end, max((c.times[-1] for each in by_node.values() for c in each), default=0))
        keys = {}
        for node, channels in by_node.items():
            times = [np.array([start, end]), *(channel.times for channel in channels)]
            if any(channel.transform.tag == "rotate" for channel in channels):
                times.append(frame_times(start, end))  # or a whole turn would be none
            moments = np.unique(np.concatenate(times).clip(start, end))
            keys[index[node]] = pose_keys(moments - start, _matrices(node, channels, moments))
        return ClipData(name, keys if end > start else {})

    clips = [
        clip(
            each.get("name") or each.get("id", ""),
            [
                by_url[url]
                for e in each.iter("instance_animation")
                if (url := e.get("url")) in by_url
            ],
            float(each.get("start", 0)),
            float(each.get("end", "inf")),
        )
        for each in root.iter("animation_clip")
    ] or [clip("", root.iterfind("library_animations"), 0, np.inf)]
    return [each for each in clips if each.channels]


def _channel(
    channel: Element, nodes: dict[str | None, Element], by_url: dict[str, Element]
) -> tuple[Element, _Channel]:
    if not (target := _TARGET.fullmatch(channel.attrib["target"])):
        raise ValueError
    name, sid, member, column, row = target.groups()
    transform = {each.get("sid"): each for each in nodes[name] if each.tag in TRANSFORMS}[sid]
    first = _MEMBERS[member] if member else int(column or 0) + 4 * int(row or 0)
    inputs = {e.get("semantic"): e.get("source", "") for e in by_url[channel.attrib["source"]]}
    times, values = (
        _floats(by_url[inputs[key]].find("float_array")) for key in ("INPUT", "OUTPUT")
    )
    values = values.reshape(len(times), -1)
    is_finite = np.isfinite(times).all() and np.isfinite(values).all()
    if first + values.shape[1] > TRANSFORMS[transform.tag] or not is_finite:
        raise ValueError
    modes = by_url.get(inputs.get("INTERPOLATION", ""), channel).findtext("Name_array", "").split()
    # A step is a key that lasts until just before the next.
    steps = np.flatnonzero([mode == "STEP" for mode in modes[: len(times) - 1]])
    times = np.insert(times, steps + 1, times[steps + 1] - 1e-3 * np.diff(times)[steps])
    values = np.insert(values, steps + 1, values[steps], axis=0)
    return nodes[name], _Channel(transform, first, times, values)
