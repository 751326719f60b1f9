"""Time slicing: a small view redraws its shadow maps and probes over several frames.

A room that is seen through a far door would otherwise cost as much as the one that the visitor is
in. The tasks that are due go in, and out come those to run in this frame. The rest stay stale.
"""

from collections.abc import Container

from enfilade.live.program import Task

_COMMANDS_A_SCREEN = 120  # of which a view may run its part in a frame
_MIN_COMMANDS = 0.34  # a frame, on average


class TimeSlicer:
    def __init__(self) -> None:
        self._credit = 0.0  # commands that may be run; a task of several can leave a debt
        self._last = -1  # the number of the task that was run last

    def slice(self, due: list[Task], has_run: Container[int], coverage: float) -> list[Task]:
        """`coverage` is the part of the screen that the view fills."""
        waiting = [task for task in due if task.can_wait and task.number in has_run]
        # A view of a quarter of the screen may run them all.
        cost = len([command for task in waiting for command in task.commands])
        self._credit += max(coverage * min(4 * cost, _COMMANDS_A_SCREEN), _MIN_COMMANDS)
        # Go on from where the last frame stopped, and start again only in a frame of its own.
        chosen = []
        for task in [task for task in waiting if task.number > self._last] or waiting:
            if self._credit >= 1:
                self._credit -= len(task.commands)
                self._last = task.number
                chosen.append(task)
        self._credit = min(self._credit, self._credit % 1)
        return [task for task in due if task in chosen or task not in waiting]
