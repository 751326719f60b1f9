"""Translated functions give in Node.js what they give in Python, and the rest is refused."""

import inspect
import json
import os
import subprocess
import sys
import zipfile
from bisect import bisect_right, insort
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

import enfilade
from enfilade.arrays import length, unit
from enfilade.caching import cached_property
from enfilade.web import page
from enfilade.web.translator import translate
from tests.support.back_ends import node_command

CUBE = np.random.default_rng(0).normal(size=(2, 3, 4))
FIRST_TWO = slice(0, 2)


def broadcasting():
    a, b = CUBE[0], CUBE[:, :, :1]
    return [a + b, a[0] * CUBE, 2 - a[:, :1] / a[0], abs(a) ** 0.5, a // 0.3, a % -0.7, -a]


def indexing():
    a = CUBE[1]
    return [
        *(CUBE[-1, 1:, FIRST_TWO], CUBE[..., -1], CUBE[..., None, 1:3], a[:, None], a[-2:], a.T),
        *(
            a[a[:, 0] > a[:, 0].min()],
            a[[2, 0]],
            a[(a[:, 0] > 0) & (a[:, 1] < 0) | (a[:, 2] == a[1, 2])],
        ),
    ]


def reductions():
    return [
        *(CUBE.sum(), CUBE.min(axis=0), CUBE.max(axis=1), CUBE.sum(axis=-1), CUBE[0, 0].argmin()),
        *((CUBE > 1).any(axis=2), (CUBE > -1).all(), CUBE[0, 0, :0].min(initial=7)),
    ]


def linear_algebra():
    a, v = CUBE[0, :, :3], CUBE[1, :, 0]
    return [a @ v, v @ a, v @ v, CUBE @ CUBE[0].T, np.cross(v, a[0]), length(CUBE), unit(CUBE)]


def making_arrays():
    a = CUBE[0]
    return [
        *(np.where(a > 0, a[0], 9), a.clip(-0.5, a[1] ** 2), np.argwhere(a > 0), np.zeros((2, 3))),
        *(np.column_stack([a, a[:, 0]]), np.concatenate([a, a[:1]]), np.arange(1, 8, 3), np.eye(2)),
        *(np.round([0.5, 1.5, -2.5, 2.6]), np.argsort(a[0]), np.flatnonzero(a[1] > 0)),
    ]


def truth():
    empty, zero = [], 0
    return [
        [1 if each else 0 for each in ([], [0], {}, {"a": 0}, 0, np.nan, "", "a", None)],
        [
            empty or 3,
            zero and 1,
            2 and 5 and 6,
            not empty,
            1 < 2 < 2,
            4 in (1, 4),
            "b" not in {"a": 1},
        ],
    ]


def control_flow():
    found, default = [], 0
    for n, (a, b) in enumerate(zip(range(9), range(20, 0, -2), strict=False)):
        if n == 1:
            continue
        elif a > b:
            break
        while (default := default + 1) % 3:
            found.append(n * default)
    return [found, [x * y for x in range(3) if x for y in range(x)], min([], default=default)]


def ordering():
    pairs = [(1, 10), (0, 9), (1, 2), (0, 30)]
    table = {"a": 1} | {name: 2 for name in ("b", "a") if name}
    return [
        *(sorted(pairs), max(pairs, key=lambda pair: -pair[1]), min(3, 1, 2), table.get("c", 4)),
        *([n for _, n in table.items()], bisect_right(pairs, 0, key=lambda pair: pair[0] - 1)),
    ]


def stacks():
    stack, groups = [(1, 5), (3, 0)], {}
    insort(stack, (1, 7))
    for name, number in (("a", 1), ("b", 2), ("a", 3)):
        groups.setdefault(name, []).append(number)
    return [stack.pop(), [*reversed(stack)], *groups.values(), [1, 2, 1].count(1), np.ones(2)]


def words():
    numbers = 0, 1, -0.26, 120, 9999.7, 12345.678, 1e-4, 1.234e-5, 3e-120, np.inf, -np.inf, np.nan
    texts = [f"{x:.4g} `${{a}}` {x:.3f}, {x:.0e}" for x in numbers]
    return [*texts, f"{1234567:,} {' and '.join(texts[:2])} {3}"]


def odd_numbers():
    a, yes = np.array([2, np.nan, -np.inf, 1, np.nan, 0]), 1 < 2
    return [
        *(a.argmin(), a.argmax(), np.argsort(a, kind="stable"), np.flatnonzero(a), a[1:2].any()),
        *(a[:2].all(), np.where(a, 1, 0), [yes == 1, yes != 1, (not yes) == 0], 1 // 0.1, -7 // 2),
        [x * y for x, y in zip(range(4), range(2), strict=False)],
    ]


def odd_keys():
    found = []
    for name in ("constructor", "__proto__", "length", "toString"):
        table = {}
        was_in = name in table
        table[name] = 3
        merged = table | {"other": 4}
        found.append([was_in, len(table), merged[name], merged["other"], table.get(name)])
    return found


@dataclass
class Counter:
    start_at: float
    step_size: float = 2.0
    seen: list = field(default_factory=list)

    @cached_property
    def first_value(self):
        self.seen.append(1)
        return self.start_at + self.step_size


def classes():
    a, b = Counter(1), Counter(step_size=5, start_at=0)
    values = [a.first_value, a.first_value, len(a.seen), len(b.seen)]
    return [values, replace(b, start_at=1).first_value, isinstance(a, Counter)]


PROGRAMS = [
    *(broadcasting, indexing, reductions, linear_algebra, making_arrays),
    *(truth, control_flow, ordering, odd_numbers, odd_keys, classes, stacks, words),
]


@pytest.fixture(scope="module")
def in_javascript(tmp_path_factory):
    folder = tmp_path_factory.mktemp("translated")
    exports = {each.__name__: each for each in (*PROGRAMS, Counter)} | {"ALL": PROGRAMS}
    script = folder / "programs.js"
    script.write_text(translate(exports, {}) + "console.log(JSON.stringify(ALL.map((f) => f())));")
    results = json.loads(subprocess.check_output(node_command(script, folder)))
    return dict(zip(PROGRAMS, results, strict=True))


@pytest.mark.parametrize("program", PROGRAMS)
def test_a_translated_program_gives_what_python_does(in_javascript, program):
    for ours, theirs in zip(program(), in_javascript[program], strict=True):
        if isinstance(ours, str):
            assert theirs == ours
        else:
            assert np.array(theirs, float) == approx(np.array(ours, float), rel=1e-12)


def joining_lists(a):
    return a + [1]


def formatting(a):
    return f"{a:>9}"


def unknown_function(a):
    return np.linalg.inv(a)


def unknown_method(a):
    return a.reshape(-1)


def unknown_keyword(a):
    return np.concatenate(a, axis=1)


def unnamed_axis(a):
    return a.sum(1)


def assigning_to_a_slice(a):
    a[:2] = 0


def replacing_text(a):
    return a.replace("x", "y")


def keyword_after_a_star(a):
    return Counter(*a, seen=a)


def raising(a):
    raise ValueError(a)


@pytest.mark.parametrize(
    "function",
    [
        *(joining_lists, formatting, unknown_function, unknown_method, unknown_keyword),
        *(unnamed_axis, assigning_to_a_slice, replacing_text, keyword_after_a_star, raising),
    ],
)
def test_what_is_not_portable_is_refused_by_file_and_line(function):
    line = inspect.getsourcelines(function)[1] + 1
    with pytest.raises(SyntaxError, match=rf"test_translator.py:{line}: `.+` is not portable"):
        translate({function.__name__: function, "Counter": Counter}, {})


def test_the_script_is_the_same_from_a_zip_with_crlf_in_an_ascii_locale(tmp_path):
    package = Path(enfilade.__file__).parent
    with zipfile.ZipFile(tmp_path / "enfilade.zip", "w") as archive:
        for file in package.rglob("*"):
            if file.suffix in (".py", ".js", ".wgsl"):
                text = file.read_bytes().replace(b"\r\n", b"\n").replace(b"\n", b"\r\n")
                archive.writestr(file.relative_to(package.parent).as_posix(), text)
    locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    environment = os.environ | locale | {"PYTHONPATH": str(tmp_path / "enfilade.zip")}
    program = (
        "from enfilade.web import page as p; print(ascii(['.zip' in p.__file__, p._script()]))"
    )
    printed = subprocess.check_output([sys.executable, "-c", program], env=environment, text=True)
    assert printed.strip() == ascii([True, page._script()])
