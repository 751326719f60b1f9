"""Seeded random WGSL functions of whole numbers, on which any two compilers must agree exactly.

Inside a loop every variable is given a value, since wgpu would not make it zero again.
"""

import random

PRELUDE = """
struct Pair { a: u32, b: vec3i, list: array<u32, 3> }
const TRUTHS = array<bool, 4>(true, false, false, true);
const STEPS: array<i32, 4> = array<i32, 4>(3, -7, 0, 11);
var<private> calls: u32;
fn next() -> u32 { calls++; return calls % 4u; }
fn bump(p: ptr<function, u32>, by: u32) -> bool { *p += by; return (*p & 1u) == 1u; }
"""
START = """
var u = x.x; var i = i32(x.y); var b = x.z > x.w; var v = x;
var list: array<u32, 4>; var pair: Pair;
"""
RESULT = """
let mixed = list[0] + 3u * list[1] + 5u * list[2] + 7u * list[3] + pair.a + pair.list[2] + calls;
return v ^ vec4u(u, u32(i + pair.b.x - pair.b.z), u32(b) + pair.list[0], mixed);
"""


class Writer:
    """Every operation has an operand that is no literal, or WGSL would refuse its overflow."""

    def __init__(self, seed):
        self.random, self.names = random.Random(seed), 0

    def function(self, name):
        return f"fn {name}(x: vec4u) -> vec4u {{{START}{self.block(3, False)}{RESULT}}}\n"

    def filled(self, forms, depth):
        """One of some forms, with each {U}, {I}, {B} and {V} in it made an expression."""
        head, *rest = self.random.choice(forms).split("{")
        return head + "".join(self.expression(part[0], depth - 1) + part[2:] for part in rest)

    def expression(self, kind, depth):
        leaves, others = EXPRESSIONS[kind]
        return f"({self.filled(others if depth > 0 else leaves, depth)})"

    def block(self, depth, in_loop):
        return "\n".join(self.statement(depth, in_loop) for _ in range(self.random.randint(2, 5)))

    def statement(self, depth, in_loop):
        if not depth or self.random.random() < 0.6:
            return self.filled(STATEMENTS, self.random.randint(1, 3)) + ";"
        self.names += 1
        n, test = f"n{self.names}", self.expression("B", 1)
        kind = self.random.choice(
            ["if", "for", "while", "scope", "return"] + ["jump"] * 2 * in_loop
        )
        body = self.block(depth - 1, in_loop or kind in ("for", "while"))
        if kind == "if":
            return f"if {test} {{ {body} }} else if b {{ u++; }} else {{ {self.block(0, False)} }}"
        if kind == "for":
            return f"for (var {n} = 0u; {n} < 3u; {n}++) {{ u += {n}; {body} }}"
        if kind == "while":
            return f"var {n}: i32 = 0; while {n} < 3 {{ {n} += 1; {body} }}"
        if kind == "scope":
            return f"{{ let {n}: u32 = 5; var list = array<u32, 4>(); {body} u += list[1] + {n}; }}"
        if kind == "return":
            return f"if {test} && u % 7u == 0u {{ return v + u; }}"
        return f"if {test} {{ {self.random.choice(['break', 'continue'])}; }}"


EXPRESSIONS = {
    "U": (
        ["u", "x.w", "v.y", "v[u % 4u]", "list[u & 3u]", "pair.a", "pair.list[x.x % 3u]"],
        [
            *(f"{{U}} {symbol} {{U}}" for symbol in "+-*/%&|^"),
            *("{U} << {U}", "{U} >> {U}", "~{U}", "{U} * (7 / 2) + 9 % 4", "{U} - 4000000000"),
            *("u32({I})", "u32({B})", "select({U}, 3, {B})", "min({U}, {U})", "dot({V}, {V})"),
            *("countOneBits({U})", "firstLeadingBit({U})", "firstTrailingBit({U})", "{V}.z"),
            *("reverseBits({U})", "u32(f32({I} % 99))", "clamp({U}, 9u, 1u << 30u)"),
        ],
    ),
    "I": (
        ["i", "pair.b.y", "STEPS[u % 4u]", "i32(x.z & 3u) - 2", "i32(x.y << 31u)"],
        [
            *(f"{{I}} {symbol} {{I}}" for symbol in "+-*/%&|^"),
            *("-{I}", "{I} >> {U}", "{I} << {U}", "-8 >> {U}", "{I} + -7 / 2", "bitcast<i32>({U})"),
            *("abs({I})", "sign({I})", "max({I}, {I})", "select({I}, {I}, {B})", "i32({U})"),
        ],
    ),
    "B": (
        ["b", "TRUTHS[u % 4u]", "i < 0"],
        [
            *("{U} < {U}", "{I} >= {I}", "{B} == {B}", "!{B}", "{B} && {B}", "{B} || {B}"),
            *("{B} & {B}", "any({V} > {V})", "all({V} != {V})", "bool({U} & 2u)"),
        ],
    ),
    "V": (
        ["v", "x", "x.wzyx"],
        [
            *("{V} + {V}", "{V} * {U}", "{V} / {V}", "{U} % {V}", "{V} >> {V}", "{V}.yxxw"),
            *("vec4u({U}, {V}.zx, 1)", "vec4u({U})", "select({V}, {V}, {V} < {V})"),
        ],
    ),
}
STATEMENTS = [
    *("u = {U}", "u ^= {U}", "i = {I}", "i -= {I}", "i--", "b = {B}", "v = {V}", "v += {U}"),
    *("v.z *= {U}", "v[{U} % 4u] = {U}", "v[next()] += {U}", "list[next()] += {U}"),
    *("list[{U} % 4u] = {U}", "list[next()]++", "pair.b[{U} % 3u] -= {I}", "pair.a >>= {U}"),
    *("pair.list[{U} % 3u] |= {U}", "pair = Pair({U}, vec3i({I}), pair.list)"),
    "b = b || bump(&u, {U})",
]
