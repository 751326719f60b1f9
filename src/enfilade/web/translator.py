"""A source-to-source translator from *portable* Python, a small subset, to JavaScript.

Logic that both the window and a published page need is written once, in Python. Given some
functions and classes, `translate` returns a JavaScript module that holds them and all that they
refer to. Constants go in by value, and `snake_case` becomes `camelCase`. Only Enfilade's own source
is read, so nothing that a user writes can become code.

Portable Python has functions, lambdas, comprehensions, f-strings, `if`, `for`, `while`, and classes
and dataclasses without bases. Its values are numbers, strings, lists, tuples, dicts and NumPy
arrays, and its library is what `player/python.js` defines. Anything else is refused by file and
line. The translator does not know types, so these rules are the author's to keep:

- Operators are NumPy's, whatever they are given. Join lists with `[*a, *b]`, not with `+`, and do
  not compare them with `==`.
- Truth is a list's, whatever it is asked of. Write `array.any()`, and `len(array)` for its size.
- A generator is run at once, and the middle of `a < b < c` twice, so neither may have an effect.
- Arrays are not changed in place: `a += b` makes a new one.
- The keys of a dict come back from it as strings.
- An f-string gives a float a format, which is `.Nf`, `.Ne` or `.Ng`. A whole number may have `,`.
- A library function takes the arguments that its JavaScript takes, which may be fewer.
- A method is called, not passed about. Pass a lambda instead.

A page has nobody to complain to, so `assert`s, `__repr__` and calls of `check_...` are left out.
"""

import ast
import bisect
import builtins
import dataclasses
import inspect
import json
import re
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from importlib.resources import files
from types import FunctionType, ModuleType
from typing import Any, NoReturn

import numpy as np

from enfilade import arrays

_UFUNCS: dict[type, str] = {
    **{ast.Add: "add", ast.Sub: "subtract", ast.Mult: "multiply", ast.Div: "divide"},
    **{ast.FloorDiv: "floor_divide", ast.Mod: "mod", ast.Pow: "power", ast.MatMult: "matmul"},
    **{ast.BitAnd: "bitwise_and", ast.BitOr: "bitwise_or", ast.BitXor: "bitwise_xor"},
    **{ast.Lt: "less", ast.LtE: "less_equal", ast.Gt: "greater", ast.GtE: "greater_equal"},
    **{ast.Eq: "equal", ast.NotEq: "not_equal"},
}
_OPERATORS: dict[type, str] = {
    **{operator: f"np.{name}({{}}, {{}})" for operator, name in _UFUNCS.items()},
    **{ast.In: "py.is_in({}, {})", ast.NotIn: "!py.is_in({}, {})"},
    **{ast.Is: "py.is({}, {})", ast.IsNot: "!py.is({}, {})"},
    **{ast.And: "py.and({}, () => {})", ast.Or: "py.or({}, () => {})"},
    **{ast.Not: "!py.bool({})", ast.USub: "np.negative({})"},
}
_METHODS = {  # by their decorators
    "": "{name}({parameters}) {body}",
    "staticmethod": "static {name}({parameters}) {body}",
    "property": "get {name}() {body}",
    "cached_property": 'get {name}() {{ return py.cached(this, "{name}", () => {body}); }}',
    "abstractmethod": "",
}
_BUILT_IN_METHODS = {name for kind in (np.ndarray, list, dict, str) for name in dir(kind)}
_KEYS = (ast.Name, ast.Attribute, ast.Constant, ast.JoinedStr)  # that may be assigned to
_REDUCTIONS = ("np.min", "np.max", "np.sum", "np.any", "np.all")
_KEYWORDS = {  # that the library's functions know, and are given as one object
    **dict.fromkeys(_REDUCTIONS, ("axis", "initial")),
    **dict.fromkeys(("py.min", "py.max", "py.sorted", "py.bisect_right"), ("key", "default")),
    **{"py.zip": ("strict",), "np.argsort": ("kind",)},
}


def translate(exports: Mapping[str, Any], twins: Mapping[Callable[..., Any], str]) -> str:
    """A module with these `exports`. `twins` are written by hand, and imported from those files."""
    module = _Module(exports, twins)
    for name, value in exports.items():
        if (text := module.refer_to(value)) != camel_case(name):
            module.definitions.append(f"export const {name} = {text};")
    imports = (f'import {{ {module.refer_to(f)} }} from "./{file}";' for f, file in twins.items())
    return "\n".join(['import { np, py } from "./python.js";', *imports, *module.definitions, ""])


def camel_case(name: str) -> str:
    return re.sub(r"(?<=[a-z0-9])_([a-z])", lambda match: match[1].upper(), name)


@cache
def _library() -> dict[str, list[str]]:
    """The members of the objects `np` and `py` in python.js."""
    text = (files("enfilade.web") / "player" / "python.js").read_text("utf-8")
    objects = re.findall(r"(?ms)^export const (np|py) = {$(.*?)^};", text)
    return {name: re.findall(r"(?m)^  (\w+)[:,(]", members) for name, members in objects}


@cache
def _top_level(module: ModuleType) -> dict[str, ast.stmt]:
    return {getattr(node, "name", ""): node for node in ast.parse(inspect.getsource(module)).body}


class _Module:
    """The JavaScript being written. A function or a class is added when first referred to."""

    def __init__(self, exports: Mapping[str, Any], twins: Iterable[Callable[..., Any]]) -> None:
        self.definitions: list[str] = []
        self._exports = exports
        self._names = {twin: camel_case(twin.__name__) for twin in twins}
        homes = {"np": [np], "py": [builtins, bisect, dataclasses, arrays]}
        for prefix, members in _library().items():
            for name, home in ((name, home) for name in members for home in homes[prefix]):
                if hasattr(home, name):
                    self._names[getattr(home, name)] = f"{prefix}.{name}"

    def refer_to(self, value: Any) -> str:
        """JavaScript for a Python value. Raises TypeError if there is none."""
        match value:
            case np.ndarray() | np.generic():
                return self.refer_to(value.tolist())
            case None | int() | float() | str():
                return json.dumps(value)
            case list() | tuple():
                return f"[{', '.join(map(self.refer_to, value))}]"
            case dict():
                parts = (f"{json.dumps(key)}: {self.refer_to(v)}" for key, v in value.items())
                return f"({{{', '.join(parts)}}})"
            case slice(start=start, stop=stop, step=None):
                return f"py.slice({json.dumps(start)}, {json.dumps(stop)})"
            case _ if value is ...:
                return "py.ELLIPSIS"
            case FunctionType() | type() if value not in self._names:
                self._define(value)
        if not callable(value) or value not in self._names:
            raise TypeError
        return self._names[value]

    def _define(self, value: FunctionType | type) -> None:
        home = sys.modules[value.__module__]
        if not home.__name__.startswith("enfilade.") and value.__name__ not in self._exports:
            raise TypeError
        # The page's script is one scope, so what is not exported is named after its module too.
        is_exported = self._exports.get(value.__name__) is value
        prefix = "" if is_exported else home.__name__.rpartition(".")[2] + "$"
        name = self._names[value] = prefix + camel_case(value.__name__)
        text = _Translator(self, home).definition(name, value)
        self.definitions.append("export " * is_exported + text)


class _Translator:
    """Translates one function or class. Local variables get a `$`, so that none is a keyword."""

    def __init__(self, module: _Module, home: ModuleType) -> None:
        self._module, self._home = module, home
        self._locals: set[str] = set()

    def _refuse(self, node: ast.expr | ast.stmt) -> NoReturn:
        text = ast.unparse(node).splitlines()[0]
        raise SyntaxError(f"{self._home.__file__}:{node.lineno}: `{text}` is not portable Python.")

    def definition(self, name: str, value: Any) -> str:
        match node := _top_level(self._home).get(value.__name__):
            case ast.FunctionDef(decorator_list=[]):
                return "function {}({}) {}".format(name, *self._function(node))
            case ast.ClassDef() if all(ast.unparse(base) == "ABC" for base in node.bases):
                methods = [self._method(n) for n in node.body if isinstance(n, ast.FunctionDef)]
                if dataclasses.is_dataclass(value):
                    methods.append(self._constructor(dataclasses.fields(value)))
                return "\n".join([f"class {name} {{", *methods, "}"])
        raise TypeError

    def _constructor(self, fields: Sequence[dataclasses.Field[Any]]) -> str:
        parameters, body = [], []
        for field in fields:
            make = field.default_factory
            default = field.default if make is dataclasses.MISSING else make()
            given = "" if default is dataclasses.MISSING else f" = {self._module.refer_to(default)}"
            parameters.append(f"${field.name}{given}")
            body.append(f"this.{camel_case(field.name)} = ${field.name};")
        return f"constructor({', '.join(parameters)}) {{ {' '.join(body)} }}"

    def _method(self, node: ast.FunctionDef) -> str:
        decorators = map(ast.unparse, node.decorator_list)
        kind = "".join(each for each in decorators if not each.startswith("np.errstate"))
        name = "constructor" if node.name == "__init__" else camel_case(node.name)
        if name == "__repr__":
            return ""
        if kind not in _METHODS or name.startswith("__"):
            self._refuse(node)
        parameters, body = self._function(node)
        return _METHODS[kind].format(name=name, parameters=parameters, body=body)

    def _function(self, node: ast.FunctionDef) -> tuple[str, str]:
        """Its parameters and its body. As in Python, a variable belongs to the whole function."""
        self._locals = set()
        parameters = self._parameters(node)
        loops = (n.target for n in ast.walk(node) if isinstance(n, ast.comprehension))
        own = _assigned(node, excluded={inner for loop in loops for inner in ast.walk(loop)})
        declarations = "".join(f"let ${name}; " for name in sorted(own - self._locals))
        self._locals |= own
        return parameters, "{ " + declarations + self._block(node.body)[1:]

    def _parameters(self, node: ast.FunctionDef | ast.Lambda) -> str:
        given = node.args
        if given.vararg or given.kwarg or given.posonlyargs:
            self._refuse(node)
        names = [each.arg for each in (*given.args, *given.kwonlyargs)]
        defaults = [None] * (len(given.args) - len(given.defaults)) + given.defaults
        parts = [
            f"${name} = {self._value(default)}" if default else f"${name}"
            for name, default in zip(names, defaults + given.kw_defaults, strict=True)
            if name != "self"
        ]
        self._locals |= set(names)
        return ", ".join(parts)

    def _block(self, statements: list[ast.stmt]) -> str:
        return "\n".join(["{", *filter(None, map(self._statement, statements)), "}"])

    def _statement(self, node: ast.stmt) -> str:
        match node:
            case ast.Assert() | ast.Expr(ast.Constant()):
                return ""
            case ast.Expr(ast.Call(ast.Name(name))) if name.lstrip("_").startswith("check_"):
                return ""
            case ast.Expr(value):
                return f"{self._value(value)};"
            case ast.Assign(targets, value):
                return " = ".join([*map(self._target, targets), self._value(value)]) + ";"
            case ast.AnnAssign(target, _, ast.expr() as value):
                return f"{self._target(target)} = {self._value(value)};"
            case ast.AugAssign(target, operator, value):
                return f"{self._target(target)} = {self._operation(node, operator, target, value)};"
            case ast.Return(value):
                return f"return {self._value(value) if value else 'null'};"
            case ast.If(test, body, otherwise):
                rest = f" else {self._block(otherwise)}" if otherwise else ""
                return f"if (py.bool({self._value(test)})) {self._block(body)}{rest}"
            case ast.While(test, body, []):
                return f"while (py.bool({self._value(test)})) {self._block(body)}"
            case ast.For(target, items, body, []):
                return f"for ({self._target(target)} of {self._value(items)}) {self._block(body)}"
            case ast.Break() | ast.Continue():
                return f"{ast.unparse(node)};"
        self._refuse(node)

    def _target(self, node: ast.expr) -> str:
        match node:
            case ast.Name() | ast.Attribute():
                return self._value(node)
            case ast.Tuple(parts):  # JavaScript would refuse `_` twice among parameters
                texts = ("" if ast.unparse(part) == "_" else self._target(part) for part in parts)
                return f"[{', '.join(texts)}]"
            case ast.Subscript(owner, key) if isinstance(key, _KEYS):
                return f"{self._value(owner)}[{self._value(key)}]"
        self._refuse(node)

    def _value(self, node: ast.expr) -> str:
        if self._is_global(node):
            return self._known(node, self._global(node))
        match node:
            case ast.Constant(value):
                return self._known(node, value)
            case ast.Name(name):
                return "this" if name == "self" else f"${name}"
            case ast.Attribute(owner, "T"):
                return f"np.transpose({self._value(owner)})"
            case ast.Attribute(owner, name) if name not in ("shape", "ndim", "flat", "dtype"):
                return f"{self._value(owner)}.{camel_case(name)}"
            case ast.Tuple(parts) | ast.List(parts):
                return f"[{self._values(parts)}]"
            case ast.Starred(items):
                return f"...{self._value(items)}"
            case ast.Dict(keys, values):
                # Without a prototype, no key is special: not even a slider's name of "__proto__".
                heads = (f"[{self._value(key)}]: " if key else "..." for key in keys)
                entries = map(str.__add__, heads, map(self._value, values))
                return f"({{__proto__: null, {', '.join(entries)}}})"
            case ast.UnaryOp(operator, operand):
                return self._operation(node, operator, operand)
            case ast.BinOp(left, operator, right) | ast.BoolOp(operator, [left, right]):
                return self._operation(node, operator, left, right)
            case ast.BoolOp(operator, [first, *rest]):
                return self._operation(node, operator, first, ast.BoolOp(operator, rest))
            case ast.Compare(first, operators, rest):
                tests = zip(operators, [first, *rest], rest, strict=False)
                return f"({' && '.join(self._operation(node, *test) for test in tests)})"
            case ast.IfExp(test, chosen, other):
                return "(py.bool({}) ? {} : {})".format(*map(self._value, (test, chosen, other)))
            case ast.NamedExpr(target, value):
                return f"({self._target(target)} = {self._value(value)})"
            case ast.Subscript(owner, ast.Constant(int(index))):
                return f"{self._value(owner)}[{index}]"
            case ast.Subscript(owner, key):
                parts = key.elts if isinstance(key, ast.Tuple) else [key]
                return f"py.at({self._values([owner, *parts])})"
            case ast.Slice(start, stop, None):
                return f"py.slice({self._values(n or ast.Constant(None) for n in (start, stop))})"
            case ast.Lambda(_, body):
                inner = self._inner_scope(set())
                return f"(({inner._parameters(node)}) => {inner._value(body)})"
            case ast.ListComp(item, loops) | ast.GeneratorExp(item, loops):
                return self._comprehension(item, loops)
            case ast.DictComp(key, value, loops):
                return f"Object.fromEntries({self._comprehension(ast.Tuple([key, value]), loops)})"
            case ast.JoinedStr(parts):
                return f'[{self._values(parts)}].join("")'
            case ast.FormattedValue(value, -1, None):
                return self._value(value)
            case ast.FormattedValue(value, -1, ast.JoinedStr([ast.Constant(str(form))])):
                if re.fullmatch(r",|\.\d[efg]", form):
                    return f'py.format({self._value(value)}, "{form}")'
            case ast.Call():
                return self._call(node)
        self._refuse(node)

    def _values(self, nodes: Iterable[ast.expr]) -> str:
        return ", ".join(map(self._value, nodes))

    def _operation(self, node: ast.expr | ast.stmt, operator: ast.AST, *operands: ast.expr) -> str:
        has_list = any(isinstance(each, ast.List | ast.ListComp) for each in operands)
        if type(operator) not in _OPERATORS or (has_list and type(operator) in _UFUNCS):
            self._refuse(node)
        return _OPERATORS[type(operator)].format(*map(self._value, operands))

    def _comprehension(self, item: ast.expr, loops: list[ast.comprehension]) -> str:
        if not loops:
            return f"[{self._value(item)}]"
        loop, inner = loops[0], self._inner_scope(_assigned(loops[0].target))
        tests = "".join(f"!py.bool({inner._value(test)}) ? [] : " for test in loop.ifs)
        each = f"({inner._target(loop.target)}) => {tests}{inner._comprehension(item, loops[1:])}"
        return f"{self._value(loop.iter)}.flatMap({each})"

    def _call(self, node: ast.Call) -> str:
        callee, given = node.func, list(map(self._value, node.args))
        keywords = {each.arg or "**": self._value(each.value) for each in node.keywords}
        function = self._global(callee) if self._is_global(callee) else None
        if not function and isinstance(callee, ast.Attribute) and callee.attr in _BUILT_IN_METHODS:
            # `array.clip(0, 1)` is `np.clip(array, 0, 1)`, and `items.pop()` is `py.pop(items)`.
            prefix = "np" if hasattr(np.ndarray, callee.attr) else "py"
            if callee.attr not in _library()[prefix] or callee.attr == "replace":  # a string's
                self._refuse(node)
            name, given = f"{prefix}.{callee.attr}", [self._value(callee.value), *given]
        else:
            name = self._value(callee)

        is_library = name.startswith(("np.", "py."))
        if "**" in keywords or (name in _REDUCTIONS and len(given) > 1):
            self._refuse(node)
        if keywords and (name == "py.replace" or set(keywords) <= set(_KEYWORDS.get(name, ()))):
            given.append(f"{{{', '.join(f'{camel_case(k)}: {v}' for k, v in keywords.items())}}}")
        elif keywords and function and not is_library and ast.Starred not in map(type, node.args):
            rest = list(inspect.signature(function).parameters)[len(given) :]
            given += [keywords.get(parameter, "undefined") for parameter in rest]
        elif keywords:
            self._refuse(node)
        is_new = isinstance(function, type) and not is_library
        return f"{'new ' * is_new}{name}({', '.join(given)})"

    def _inner_scope(self, names: set[str]) -> "_Translator":
        inner = _Translator(self._module, self._home)
        inner._locals = self._locals | names
        return inner

    def _is_global(self, node: ast.expr) -> bool:
        """Whether it names something at the top of a module, as `RADIUS` and `np.cross` do."""
        if isinstance(node, ast.Attribute):
            return self._is_global(node.value) and isinstance(self._global(node.value), ModuleType)
        return isinstance(node, ast.Name) and node.id not in self._locals

    def _global(self, node: ast.expr) -> Any:
        if isinstance(node, ast.Attribute):
            return getattr(self._global(node.value), node.attr)
        return (vars(builtins) | vars(self._home))[ast.unparse(node)]

    def _known(self, node: ast.expr, value: Any) -> str:
        try:
            return self._module.refer_to(value)
        except TypeError:
            self._refuse(node)


def _assigned(node: ast.AST, excluded: Iterable[ast.AST] = ()) -> set[str]:
    names = (n for n in set(ast.walk(node)).difference(excluded) if isinstance(n, ast.Name))
    return {name.id for name in names if isinstance(name.ctx, ast.Store)}
