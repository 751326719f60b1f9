"""The compiler's front end. A compute shader goes in, and one function of LLVM's IR comes out.

That function runs the shader's threads in turn. It takes a table of the bindings and a range of
threads, and returns whether the bindings were long enough to run. Every call is inlined, and a
branch that a constant rules out is never written. What lies outside our subset is refused, and
so are the common mistakes; but it does not check all of WGSL's rules for types, as a driver does.

Each rule of `wgsl.lark` has a method of its name here.
"""

from collections import ChainMap
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from importlib import resources
from typing import Any

from lark import Lark, Token, Tree, UnexpectedInput

from enfilade.cpu import library
from enfilade.cpu.control_flow import Builder
from enfilade.cpu.ir_builder import Value, number
from enfilade.cpu.library import Image, Pointer
from enfilade.cpu.memory import Aggregate, Place
from enfilade.cpu.spmd_memory import GangBuilder
from enfilade.cpu.wgsl_types import (
    SUFFIXES,
    ArrayType,
    Struct,
    Type,
    Vector,
    builtin_type,
)
from enfilade.errors import DeviceError
from enfilade.gpu.shaders import file_of, parts_of, wgsl

Node = Tree[Any]
# A binding's name; and, for a texture, its format and width.
Slot = tuple[str, str | None, int]

_PRELUDE = ("cpu/wgsl/standard.wgsl", "maths/wgsl/operations.wgsl")
_RETURNED = object()  # what a statement gives if it is sure to return; nothing after it is written
_FUNCTION = """{declarations}
define i32 @main(ptr %bindings, i32 %first, i32 %last) nounwind {{
start:
{entry_block}
br i1 {is_short}, label %refuse, label %thread
refuse:
ret i32 0
thread:
%id = phi i32 [%first, %start], [%next, %finish]
{lines}
finish:
%next = add i32 %id, {width}
%more = icmp ult i32 %next, %last
br i1 %more, label %thread, label %end
end:
ret i32 1
}}
"""


def translate(shader: str, slots: Sequence[Slot], is_vectorised: bool) -> str:
    declared: dict[str, Node] = {}
    files: dict[str, str] = {}
    for part in dict.fromkeys(parts_of(wgsl("cpu/standard", "maths/operations") + shader)):
        parse = _parsed_file if file_of(part).endswith(".wgsl") else _parsed_lately
        for name, node in parse(part):
            if name in files and files[name] not in _PRELUDE:  # which a shader may declare anew
                problem = f"a second `{name}`; the first is in {files[name]}"
                raise _refusal(file_of(part), _line_of(node), problem)
            declared[name], files[name] = node, file_of(part)
    code = GangBuilder() if is_vectorised else Builder()
    translator = _Translator(code, declared, files, slots)
    translator.inlined("main", [code.vector_of([code.thread_id(), *[number(0, "u32")] * 2])])
    return _FUNCTION.format(
        width=code.width,
        declarations="\n".join(code.declarations),
        entry_block="\n".join(code.entry_block),
        is_short=translator.is_short.name,
        lines="\n".join([*code.lines, "br label %finish"]),
    )


@cache
def _parser() -> Lark:
    return Lark((resources.files("enfilade") / "cpu/wgsl.lark").read_text("utf-8"), parser="lalr")


def _parsed(part: str) -> list[tuple[str, Node]]:
    """Its declarations, each with its name: the first word in it that is not in brackets."""
    try:
        nodes: list[Any] = _parser().parse(part).children
    except UnexpectedInput as error:
        text = part.splitlines()[error.line - 1].strip()
        problem = f"syntax that it does not know, at or just before: {text}"
        raise _refusal(file_of(part), error.line, problem) from None
    return [(str(next(c for c in node.children if isinstance(c, Token))), node) for node in nodes]


# There are only so many files, but no end of generated code.
_parsed_file, _parsed_lately = lru_cache(400)(_parsed), lru_cache(80)(_parsed)


def _line_of(node: Node) -> int:
    return next(node.scan_values(lambda child: isinstance(child, Token))).line


def _refusal(file: str, line: int, what: str) -> DeviceError:
    """A part's first line is the name of its file."""
    return DeviceError(f"{file}:{line - 1}: the compiler for the processor refuses {what}")


def _lanes(letters: str, vector: Any) -> list[int]:
    lanes = ["xyzwrgba".index(letter) % 4 for letter in letters]
    if max(lanes) >= vector.kind.count:
        raise NotImplementedError(f"`.{letters}` of a vector of {vector.kind.count}")
    return lanes


def _same_maths_function(nodes: Sequence[Node]) -> str | None:
    """The function of `maths/operations.wgsl` that they all call, if there is one."""
    names = {str(node.children[0]) if node.data == "call" else "" for node in nodes}
    return name if len(names) == 1 < len(nodes) and (name := min(names))[:6] == "maths_" else None


def _written_in(block: Node) -> frozenset[str]:
    """The names that it assigns to, or takes the address of."""
    names = set()
    for node in block.iter_subtrees():
        parts: list[Any] = node.children
        if node.data in ("assign", "step") or (node.data == "prefixed" and parts[0] == "&"):
            target = parts[node.data == "prefixed"]
            names.add(next(target.scan_values(lambda token: token.type == "NAME")))
    return frozenset(names)


def _is_name(node: Any) -> bool:
    return bool(node.data == "name")


def _returns_early(body: Node) -> bool:
    return list(map(id, body.find_data("return_statement"))) != list(map(id, body.children[-1:]))


@dataclass
class _Call:
    """A function that is being written out."""

    names: ChainMap[str, Any]
    file: str = ""
    written: frozenset[str] | None = None  # the names of the variables that it may change
    result: Place | None = None


class _Translator:
    def __init__(
        self, code: Builder, declared: dict[str, Node], files: dict[str, str], slots: Sequence[Slot]
    ) -> None:
        self.code, self._declared, self._files = code, declared, files
        self.is_short = number(False, "bool")  # whether any buffer is too short for its type
        self._call = _Call(ChainMap())
        self._structs: dict[str, Struct] = {}
        self._globals: dict[str, Any] = {t: number(t == "true", "bool") for t in ("true", "false")}
        for index, slot in enumerate(slots):
            with self._refusing(declared[slot[0]], files[slot[0]]):
                self._globals[slot[0]] = self._bound(index, *slot)
        self.code.entry_block += self.code.lines
        self.code.lines.clear()
        for name, node in declared.items():
            if node.data == "binding" and name not in self._globals:
                with self._refusing(node, files[name]):
                    self._globals[name] = self._private(*node.children)

    @contextmanager
    def _refusing(self, node: Node, file: str) -> Iterator[None]:
        """Name the place of a statement or a declaration that we cannot translate."""
        try:
            yield
        except NotImplementedError as error:
            raise _refusal(file, _line_of(node), str(error)) from None
        except (AttributeError, IndexError, ValueError) as error:  # as from a struct's wrong field
            raise _refusal(file, _line_of(node), "types or names that do not fit") from error

    def visit(self, node: Node) -> Any:
        return getattr(self, node.data)(*node.children)

    def _visit_any(self, node: Node | None) -> None:
        if node:
            self.visit(node)

    def value(self, node: Node) -> Any:
        found = self.visit(node)
        return self.code.load(found) if isinstance(found, Place) else found

    # Declarations.

    def _bound(self, index: int, name: str, format: str | None, width: int) -> Place | Image:
        """An entry of the table is a pointer, a number of words, and a texture's height."""
        code = self.code
        entry = code.register(f"getelementptr [2 x i64], ptr %bindings, i64 {index}")
        pointer = code.register(f"load ptr, ptr {entry}")
        rest = code.register(f"getelementptr i64, ptr {entry}, i64 1")
        sizes: Any = code.load(Place(Vector("u32", 2), rest))
        words, height = code.lanes(sizes)
        space: Any
        space, _, declared, _ = self._declared[name].children
        texels = format and ArrayType(Vector("u32", library.WORDS[format]), 0)
        kind = texels or self.visit(declared)
        length, least = None, kind.size
        if isinstance(kind, ArrayType) and not kind.count:
            length, least = code.binary("/", words, number(kind.stride // 4, "int")), kind.stride
        is_short = code.binary("<", words, number(least // 4, "int"))
        self.is_short = code.binary("|", self.is_short, is_short)
        place = Place(kind, pointer, not (space and space.children[1]), length)
        return Image(place, format, width, height) if format else place

    def _private(self, space: Any, name: Any, declared: Any, given: Any) -> Place:
        """Each thread has its own."""
        if not space or space.children[0] != "private":
            raise NotImplementedError(f"the variable `{name}`, which is neither bound nor private")
        self.variable(name, declared, given)
        return self._call.names.pop(name)

    def type(self, name: Token | Node) -> Any:
        """None for what is not data, such as a pointer. For a count, its value."""
        if isinstance(name, Tree):
            return self.visit(name)
        if name.type == "NUMBER":
            return int(name)
        if (node := self._declared.get(name)) and node.data == "constant":
            return self.name(name).known
        if node and name not in self._structs:
            fields: Any = node.children[1]
            names, kinds = zip(*(each.children for each in fields.children), strict=True)
            self._structs[name] = Struct(names, tuple(map(self.visit, kinds)))
            if not all(member.size for member in self._structs[name].members):
                raise NotImplementedError(f"the array of no fixed length in `{name}`")
        kind = self._structs.get(name) or builtin_type(name)
        if kind is None and name != "T":  # which in `standard.wgsl` is any number or vector
            raise NotImplementedError(f"`{name}`, which is not declared or not in its subset")
        return kind

    def generic(self, name: str, *arguments: Node) -> Type | None:
        if name == "ptr<" or name.startswith("texture"):
            return None
        first, *rest = map(self.visit, arguments)
        if name.startswith("vec"):
            return Vector(first.scalar, int(name[3]))
        if name == "array<":
            return ArrayType(first, rest[0] if rest else 0)
        return first  # of an atomic or a bitcast

    def inlined(self, name: str, arguments: Sequence[Any]) -> Any:
        parts: list[Any] = self._declared[name].children
        _, parameters, result, body = parts
        code, names = self.code, {}
        for parameter, argument in zip(parameters.children, arguments, strict=True):
            kind = self.visit(parameter.children[1])
            if isinstance(kind, ArrayType) and argument.kind != kind:  # as `determinant` may get
                raise NotImplementedError(f"`{name}` of a matrix of this size")
            names[parameter.children[0]] = code.coerced(argument, kind) if kind else argument
        caller = self._call
        kind = result and self.visit(result)
        call = self._call = _Call(ChainMap(names), self._files[name], _written_in(body))
        # Most functions have one `return`, at their end. Its value needs no variable.
        *statements, last = body.children or [body]
        if result and not _returns_early(body):
            self._in_turn(statements)
            with self._refusing(last, call.file):
                found = self.value(last.children[0])
                found = code.coerced(found, kind) if kind else found
        else:
            if kind:
                call.result = code.holding(code.zero(kind))
            with code.block("return"):
                self.visit(body)
            found = call.result and code.load(call.result)
        self._call = caller
        return found

    # Statements.

    def block(self, *statements: Node) -> object:
        outer = self._call.names
        self._call.names = outer.new_child()
        outcome = self._in_turn(statements)
        self._call.names = outer
        return outcome

    def _in_turn(self, statements: Sequence[Node]) -> object:
        for statement in statements:
            with self._refusing(statement, self._call.file):
                if self.visit(statement) is _RETURNED:
                    return _RETURNED
        return None

    def let(self, name: str, declared: Node | None, given: Node) -> None:
        found = self._typed(declared, given)
        self._call.names[name] = self.code.unified(found)[0] if isinstance(found, Value) else found

    def variable(
        self, name: str, declared: Node | None, given: Node | None, *, is_counter: bool = False
    ) -> None:
        if given:
            self.let(name, declared, given)
            first, written = self._call.names[name], self._call.written
            is_table = isinstance(first.kind, ArrayType) and not (
                written is None or name in written
            )
            place = self.code.holding(first, stays_uniform=is_counter or is_table)
        else:
            assert declared
            self.code.clear(place := self.code.variable(self.visit(declared)))
        self._call.names[name] = place

    def _typed(self, declared: Node | None, given: Node) -> Any:
        found, kind = self.value(given), declared and self.visit(declared)
        return self.code.coerced(found, kind) if kind else found

    def assign(self, target: Node, symbol: str, given: Node) -> None:
        self._update(target, symbol[:-1], lambda: self.value(given))

    def step(self, target: Node, symbol: str) -> None:
        self._update(target, symbol[0], lambda: number(1, "int"))

    def _update(self, target: Node, symbol: str, given: Callable[[], Any]) -> None:
        """The target is worked out first, and only once, since its index may call a function."""
        code, (place, lane) = self.code, self._target(target)
        if symbol:
            old: Any = code.load(place)
            new = code.operate(symbol, code.lane(old, lane) if lane else old, given())
        else:
            new = given()
        code.store(place, code.with_lane(code.load(place), lane, new) if lane else new)

    def _target(self, node: Node) -> tuple[Place, Value | None]:
        """A place, and a lane if it is a vector's: one lane is not a place of its own."""
        if node.data not in ("member", "index"):
            return self.visit(node), None
        parts: list[Any] = node.children
        owner = self._owner(parts[0])
        if not isinstance(owner.kind, Vector):
            part = self._member if node.data == "member" else self._element
            return part(owner, parts[1]), None
        lane = (
            number(_lanes(parts[1], owner)[0], "u32")
            if node.data == "member"
            else self.value(parts[1])
        )
        return owner, self.code.clamped_index(lane, number(owner.kind.count - 1, "int"))

    def branch(self, test: Node, then: Node, otherwise: Node | None) -> object:
        code, condition = self.code, self.value(test)
        if condition.known is not None:
            taken = then if condition.known else otherwise
            return self.visit(taken) if taken else None
        code.branch(condition, partial(self.visit, then), partial(self._visit_any, otherwise))
        return None

    def loop(self, body: Node) -> None:
        self.for_loop(None, None, None, body)

    def while_loop(self, test: Node, body: Node) -> None:
        self.for_loop(None, test, None, body)

    def for_loop(
        self, first: Node | None, test: Node | None, step: Node | None, body: Node
    ) -> None:
        call, outer = self._call, self._call.names
        call.names = outer.new_child()
        if first and first.data == "variable":
            parts: list[Any] = first.children
            # A plain counter has the same value in every thread that is still in the loop.
            is_stepped = bool(step and step.data == "step" and _is_name(step.children[0]))
            is_written = any(parts[0] in _written_in(part) for part in (test, body) if part)
            self.variable(*parts, is_counter=is_stepped and not is_written)
        else:
            self._visit_any(first)
        self.code.loop(
            lambda: self.value(test) if test else number(True, "bool"),
            partial(self.visit, body),
            partial(self._visit_any, step),
        )
        call.names = outer

    def break_statement(self) -> None:
        self.code.leave("break")

    def continue_statement(self) -> None:
        self.code.leave("continue")

    def return_statement(self, given: Node | None) -> object:
        if given:
            assert self._call.result
            self.code.store(self._call.result, self.value(given))
        self.code.leave("return")
        return _RETURNED

    # Expressions.

    def literal(self, text: str) -> Value:
        if text.startswith("0x"):
            return number(int(text.rstrip("u"), 16), "u32" if text.endswith("u") else "int")
        digits = text.rstrip("ufi")
        scalar = SUFFIXES.get(text[-1], "int" if digits.isdigit() else "float")
        return number(float(digits), scalar)

    def name(self, name: str) -> Any:
        if (found := self._call.names.get(name) or self._globals.get(name)) is not None:
            return found
        if name not in self._declared:
            raise NotImplementedError(f"`{name}`, which is not declared or not in its subset")
        parts: list[Any] = self._declared[name].children  # a constant, which sees no local name
        caller, self._call = self._call, _Call(ChainMap())
        found, self._call = self._typed(*parts[1:]), caller
        return found

    def member(self, owner: Node, name: str) -> Any:
        return self._member(self._owner(owner), name)

    def index(self, owner: Node, given: Node) -> Any:
        return self._element(self._owner(owner), given)

    def _owner(self, node: Node) -> Any:
        """`p.x` is short for `(*p).x`, and `p[i]` for `(*p)[i]`."""
        found = self.visit(node)
        return found.place if isinstance(found, Pointer) else found

    def _member(self, found: Any, name: str) -> Any:
        if isinstance(found.kind, Struct):
            n = found.kind.names.index(name)
            return found.parts[n] if isinstance(found, Aggregate) else self.code.part(found, n)
        vector: Any = self.code.load(found) if isinstance(found, Place) else found
        return self.code.swizzled(vector, _lanes(name, vector))

    def _element(self, found: Any, given: Node) -> Any:
        code, index = self.code, self.value(given)
        if isinstance(found.kind, Vector):
            vector: Any = code.load(found) if isinstance(found, Place) else found
            return code.lane(vector, code.clamped_index(index, number(found.kind.count - 1, "int")))
        if isinstance(found, Aggregate):
            if index.known is not None:
                last = number(len(found.parts) - 1, "int")
                return found.parts[code.clamped_index(index, last).known]
            found = code.holding(found, stays_uniform=True)  # registers cannot be indexed
        return code.element(found, index)

    def prefixed(self, symbol: str, operand: Node) -> Any:
        if symbol in "&*":
            return Pointer(self.visit(operand)) if symbol == "&" else self.value(operand).place
        found = self.value(operand)
        if symbol == "-":
            return self.code.binary("-", number(0, "int"), found)
        return self.code.binary("^", found, number(-1, found.kind.scalar))

    def binary(self, left: Node, symbol: str, right: Node) -> Any:
        return self.code.operate(symbol, self.value(left), self.value(right))

    def logical(self, left: Node, symbol: str, right: Node) -> Any:
        """A call on the right is made only if the left does not settle the matter."""
        code, first = self.code, self.value(left)
        if first.known is not None:
            return self.value(right) if first.known == (symbol == "&&") else first
        if not any(node.data == "call" for node in right.iter_subtrees()):
            return code.binary(symbol[0], first, self.value(right))
        result, is_open = (
            code.holding(first),
            code.binary("==", first, number(symbol == "&&", "bool")),
        )
        code.branch(is_open, lambda: code.store(result, self.value(right)))
        return code.load(result)

    def call(self, name: Token | Node, *given: Node) -> Any:
        if name in ("vec2f", "vec3f", "vec4f") and _same_maths_function(given):
            return self._across_lanes(given)
        code, arguments = self.code, [self.value(node) for node in given]
        if isinstance(name, Tree):
            if name.children[0] == "bitcast<":
                (bits,) = arguments
                return code.bitcast(bits, self.visit(name).scalar)
        elif (node := self._declared.get(name)) and node.data == "function":
            return self.inlined(name, arguments)
        elif name in library.FUNCTIONS:
            return library.FUNCTIONS[name](code, *arguments)
        return code.construct(self.type(name), arguments)

    def _across_lanes(self, nodes: Sequence[Any]) -> Any:
        """`vec2f(f(a), f(b))` as `f(vec2f(a, b))`, which works on both lanes at once."""
        if name := _same_maths_function(nodes):
            arguments = zip(*(node.children[1:] for node in nodes), strict=True)
            return self.inlined(name, [self._across_lanes(lanes) for lanes in arguments])
        return self.code.vector_of([self.code.converted(self.value(node), "f32") for node in nodes])
