"""A mistyped keyword is a SceneError that suggests the right one, in every public call."""

import inspect
import pickle

import pytest

import enfilade as ef
from enfilade import animation, flat, maths, museum, sdf


def public_calls():
    for module in (ef, animation, flat, maths, museum, sdf):
        for name in module.__all__:
            thing = getattr(module, name)
            if inspect.isfunction(thing):
                yield thing
            elif inspect.isclass(thing) and not issubclass(thing, BaseException):
                yield thing
                methods = inspect.getmembers(thing, inspect.isfunction)
                yield from (method for name, method in methods if not name.startswith("_"))


def test_every_keyword_of_every_public_call():
    tried = 0
    for call in dict.fromkeys(public_calls()):
        parameters = inspect.signature(call).parameters.values()
        takes_any = any(each.kind == each.VAR_KEYWORD for each in parameters)
        for each in parameters:
            is_named = each.kind in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY)
            if is_named and len(each.name) > 4 and not takes_any:
                with pytest.raises(ef.SceneError, match=f"Did you mean '{each.name}'"):
                    call(**{f"{each.name[:2]}q{each.name[2:]}": 1})
                tried += 1
    assert tried > 300


@pytest.mark.parametrize(
    ("call", "wrong", "right"),
    [
        (lambda **slip: ef.render(ef.Scene(), **slip), "times", "time"),
        (lambda **slip: ef.render(ef.Scene(), **slip), "sise", "size"),
        (lambda **slip: ef.render(flat.Scene(), **slip), "sample", "samples"),
        (lambda **slip: ef.frames(ef.Scene(), [0], **slip), "time", "times"),
        (lambda **slip: ef.film(ef.Scene(), "a.mp4", **slip), "second", "seconds"),
        (lambda **slip: ef.Seashell.preset("cone shell", **slip), "twsit", "twist"),
        (lambda **slip: ef.frames(ef.Scene(), samples=1, **slip), "time", "times"),
        (lambda **slip: ef.film(ef.Scene(), **slip), "pth", "path"),
        (ef.Phong, "colour", "color"),
    ],
)
def test_calls_that_pass_their_options_on(call, wrong, right):
    with pytest.raises(ef.SceneError, match=f"'{wrong}'. Did you mean '{right}'"):
        call(**{wrong: 1})


def test_a_type_error_in_the_users_function_is_left_alone():
    with pytest.raises(TypeError, match="len"):
        ef.Phong(color=lambda s: len(3))


def test_public_functions_can_still_be_sent_to_workers():
    functions = [call for call in public_calls() if inspect.isfunction(call)]
    assert pickle.loads(pickle.dumps(functions)) == functions
