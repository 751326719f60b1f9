"""A mistyped keyword, to any public function, class or method, is a `SceneError` with a hint.

Python's own `TypeError` names a function that the user may never have heard of, and lists nothing.
Each public module passes itself to `check_keywords`, so that no new name can be forgotten.
"""

import inspect
import sys
from collections.abc import Callable
from functools import wraps
from types import FunctionType
from typing import Any, get_args

from enfilade.errors import SceneError, suggest

_NAMED = (inspect.Parameter.POSITIONAL_OR_KEYWORD, inspect.Parameter.KEYWORD_ONLY)


def check_keywords(module_name: str) -> None:
    """Wrap all that a module lists in `__all__`."""
    module = sys.modules[module_name]
    for name in module.__all__:
        member = getattr(module, name)
        if isinstance(member, FunctionType):
            namespace = vars(sys.modules[member.__module__])  # where pickle looks for it
            namespace[member.__name__] = _checked(namespace[member.__name__], name)
            setattr(module, name, namespace[member.__name__])
        elif isinstance(member, type):
            for kind in member.__mro__:
                if kind.__module__.startswith(__package__ or ""):
                    _check_methods(kind)


def _check_methods(kind: type) -> None:
    for name, member in list(vars(kind).items()):
        is_constructor = name in ("__init__", "__new__")
        shown = kind.__name__ if is_constructor else f"{kind.__name__}.{name}"
        if is_constructor or not name.startswith("_"):
            if isinstance(member, FunctionType):
                setattr(kind, name, _checked(member, shown))
            elif isinstance(member, staticmethod | classmethod):
                setattr(kind, name, type(member)(_checked(member.__func__, shown)))


def _checked(function: Callable[..., Any], name: str) -> Callable[..., Any]:
    """Wrap a function. Its signature is inspected only after a call has failed, to save time."""
    if hasattr(function, "keywords_checked"):
        return function

    @wraps(function)
    def checked(*arguments: Any, **keywords: Any) -> Any:
        try:
            return function(*arguments, **keywords)
        except TypeError:
            signature = inspect.signature(function)
            known = [p.name for p in signature.parameters.values() if p.kind in _NAMED]
            known = [each for each in known if each not in ("self", "cls", "_cls")]
            wrong = [each for each in keywords if each not in (*known, *_forwarded(signature))]
            if not wrong or _binds(signature, arguments, keywords):  # it was raised inside
                raise
        hint = suggest(wrong[0], known) if known else "Give its arguments without names."
        raise SceneError(f"{name} has no option {wrong[0]!r}. {hint}")

    vars(checked)["keywords_checked"] = True
    return checked


def _binds(signature: inspect.Signature, arguments: Any, keywords: Any) -> bool:
    try:
        signature.bind(*arguments, **keywords)
    except TypeError:
        return False
    return True


def _forwarded(signature: inspect.Signature) -> list[str]:
    """The keywords that a `**options: Unpack[Options]` accepts."""
    annotations = (p.annotation for p in signature.parameters.values() if p.kind == p.VAR_KEYWORD)
    kinds = (kind for annotation in annotations for kind in get_args(annotation))
    return [name for kind in kinds for name in kind.__annotations__]
