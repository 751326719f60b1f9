"""Batching expressions by structure, so that many objects share one piece of shader code.

Expression graphs that differ only in their constants and textures form a *family*. Five hundred
cubes that each spin at their own speed are one family: they share a tape, and their speeds are
hoisted out of the code into a row of data for each member. This is to expressions what instancing
is to meshes. Lists of expressions go in, and each family's tape and rows come out.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from enfilade.arrays import Array
from enfilade.maths.expression import Expr, topological_order
from enfilade.maths.operations import LARGEST_FLOAT32, join
from enfilade.maths.tape import Step, Tape, Values, record, step_of


@dataclass(frozen=True, eq=False)
class Family:
    tape: Tape
    members: list[int]  # indices in the list that the family was found in
    rows: Array  # (members, 4 × rows): the constants in which they differ, a vec4 to a row
    textures: list[tuple[Any, ...]]  # what each member has in the tape's texture slots

    def run(self, inputs: Values, chosen: Array | slice = slice(None)) -> Array:
        """Some members' outputs side by side: (..., members, components)."""
        rows = self.rows[chosen]
        outputs = join(*self.tape.run_with_infinities(inputs, rows))
        return np.broadcast_to(outputs, (*outputs.shape[:-2], len(rows), outputs.shape[-1]))


def find_families(records: Sequence[Sequence[Expr]], kinds: Sequence[Any] = ()) -> list[Family]:
    """Sort records, each a few expressions, into families. Unequal `kinds` are kept apart."""
    groups: dict[Any, dict[int, list[Expr]]] = {}
    for index, roots in enumerate(records):
        nodes = topological_order(roots)
        key = (kinds[index] if kinds else None, _structure(nodes, roots))
        groups.setdefault(key, {})[index] = nodes
    return [_family(records[next(iter(group))], group) for group in groups.values()]


def _structure(nodes: list[Expr], roots: Sequence[Expr]) -> tuple[Any, ...]:
    """A key that is equal for graphs of the same shape, whatever their constants."""
    index_of = {id(node): index for index, node in enumerate(nodes)}
    signatures = [
        (node.op, node.size, _structural_data(node), *[index_of[id(arg)] for arg in node.args])
        for node in nodes
    ]
    return (*signatures, *[index_of[id(root)] for root in roots])


def _structural_data(node: Expr) -> Any:
    """The part of a node's data that all the members of a family must share."""
    if node.op == "lookup":
        return len(node.data)
    return None if node.op in ("constant", "sample", "note") else node.data


def _family(roots: Sequence[Expr], group: dict[int, list[Expr]]) -> Family:
    """Compare the members node by node, and hoist what differs. `roots` are the first member's."""
    columns = [np.zeros((len(group), 0))]
    row_of: dict[int, int] = {}
    slot_of: dict[int, int] = {}
    slots: dict[tuple[Any, ...], int] = {}
    lists: dict[tuple[bytes, ...], int] = {}
    for peers in zip(*group.values(), strict=True):
        first = peers[0]
        if first.is_constant:
            values = np.array([node.data for node in peers])
            if (values != values[0]).any():
                row_of[id(first)] = sum(column.shape[1] for column in columns) // 4
                columns.append(np.pad(values, ((0, 0), (0, -first.size % 4))))
        elif first.op == "lookup":
            if (contents := tuple(node.data for node in peers)) not in lists:
                lists[contents] = sum(column.shape[1] for column in columns) // 4
                values = np.frombuffer(b"".join(contents)).reshape(len(contents), -1, first.size)
                padding = (0, 0), (0, 0), (0, 4 - first.size)
                columns.append(np.pad(values, padding).reshape(len(contents), -1))
            row_of[id(first)] = lists[contents]
        elif first.op == "sample":
            slot_of[id(first)] = slots.setdefault(tuple(node.data for node in peers), len(slots))

    def describe(node: Expr, args: tuple[int, ...]) -> Step:
        if id(node) in row_of:
            op = "member" if node.is_constant else "listed"
            return Step(op, args, node.size, row_of[id(node)])
        if id(node) in slot_of:
            return Step("sample", args, node.size, slot_of[id(node)])
        return step_of(node, args)

    textures = [tuple(slot[member] for slot in slots) for member in range(len(group))]
    rows = np.hstack(columns).clip(-LARGEST_FLOAT32, LARGEST_FLOAT32)
    return Family(record(roots, describe), list(group), rows, textures)
