"""Only branches that can never run are emptied."""

import pytest

from enfilade.gpu.dead_branches import without_dead_branches

CODE = """const NO = false;
const YES = true;
fn is_never(x: f32) -> bool {{
    return NO && x > 0.0;
}}
fn main(x: f32) {{
    if {} {{
        if x > 1.0 {{
            work();
        }}
    }}{}
    rest();
}}
"""


@pytest.mark.parametrize(
    "condition", ["NO", "x > 0.0 && NO", "is_never(f(x))", "NO || is_never(x)"]
)
def test_a_branch_that_cannot_run_is_emptied_and_keeps_its_lines(condition):
    code = CODE.format(condition, "")
    found = without_dead_branches(code)
    assert "work" not in found and found.count("{") == found.count("}") == 3
    assert found.splitlines().index("    rest();") == code.splitlines().index("    rest();")


@pytest.mark.parametrize(
    "condition", ["YES", "!NO", "NO || x > 0.0", "!(NO && YES)", "f(NO && YES)"]
)
def test_one_that_can_is_kept(condition):
    assert without_dead_branches(CODE.format(condition, "")) == CODE.format(condition, "")


def test_so_is_one_that_has_an_else_as_both_may_have_to_return():
    code = CODE.format("NO", " else {\n        other();\n    }")
    assert without_dead_branches(code) == code
