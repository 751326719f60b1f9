"""Plans, doors, lettering and keys."""

import pickle

import numpy as np
import pytest
from pytest import approx

import enfilade as ef
from enfilade import museum
from enfilade.maths.tape import evaluate


def rooms(*names, **options):
    return [ef.Room(name=name, **options) for name in names]


def doors_of(building):
    return {
        room.name: {door.beyond.name for door in doors}
        for room, doors in zip(building.rooms, building.doors, strict=True)
    }


def test_neighbours_on_the_plan_get_doors():
    building = ef.Museum(rooms(*"abcd"), plan=[["a", "b", None], [None, "c", "d"]], start="c")
    assert doors_of(building) == {"a": {"b"}, "b": {"a", "c"}, "c": {"b", "d"}, "d": {"c"}}
    assert building.start == 2


def test_without_a_plan_rooms_gather_and_doors_avoid_exhibits():
    def screen(width):
        return ef.Object(ef.Box((width, 3, 0.2)), position=(0, 2, -4.8))

    many = ef.Museum(ef.Room(screen(9), name=str(n)) for n in range(30))
    assert len(set(many.cells)) == 30
    assert {door.side for doors in many.doors for door in doors} <= {1, 2, 3}

    (door,) = ef.Museum(ef.Room(screen(2), name="a"), *rooms("b")).doors[0]
    assert (door.side, abs(door.foot[0])) == (0, approx(2.5))


@pytest.mark.slow
def test_a_room_may_be_larger_inside_and_is_seen_through_its_door(renderer):
    target = ef.Object(ef.Rectangle(4), ef.Unlit((1, 0, 1)), position=(0, 2, -10))
    small, vast = (
        ef.Room(name="Hut", size=(3, 3, 3)),
        ef.Room(target, name="Nave", size=(40, 9, 40)),
    )
    camera = ef.Camera((0, 1.65, 0), (0, 1.65, -1), 20)
    light = ef.render(ef.Museum(small, vast, camera=camera), (100, 100), renderer=renderer).linear
    width = (np.abs(light[50] - (1, 0, 1)).max(axis=1) < 0.3).sum()
    assert width == approx(100 * 2 / (1.5 + 0.56 + 30) / np.tan(np.radians(10)), abs=1.5)


def test_further_portals_name_their_rooms():
    link = ef.Portal(ef.Opening(1, (0, 1, 0), room="a"), ef.Opening(1, room="b"))
    green = ef.Scene(name="b", background=(0, 1, 0))
    camera = ef.Camera((0, 1, 2), (0, 1, 0), 5)
    building = ef.Museum(*rooms("a"), green, plan=[["a", None, "b"]], portals=[link], camera=camera)
    assert ef.render(building, (2, 2)).linear[0, 0] == approx((0, 1, 0))


def test_the_built_in_museum_is_labelled_and_can_be_pickled():
    building = museum.scene("museum")
    for room in building.rooms:
        grouped = (each for node in room.nodes if type(node) is ef.Group for each in node.nodes)
        (placard,) = (node for node in (*room.nodes, *grouped) if isinstance(node, ef.Placard))
        assert placard.text and placard.controls and placard.credit
        assert museum.scene(placard.file.split("/")[2].removesuffix(".py")) is room
    assert pickle.loads(pickle.dumps(building)).digest == building.digest


@pytest.mark.slow
def test_the_renderers_agree_on_the_museum():
    live, traced = (
        ef.render(museum.scene("museum"), (160, 90), renderer=r, samples=4)
        for r in ("live", "whitted")
    )
    assert ef.compare(live, traced).error < 2.5


def ink(text, renderer="live", size=(128, 32), distance=1.0, x=0.0):
    camera = ef.Camera((x, 0, distance), (x, 0, 0), np.degrees(2 * np.arctan(0.2)))
    scene = ef.Scene(ef.Sign(text, ink=1, paper=0), camera=camera, background=0, display="raw")
    return np.sqrt(ef.render(scene, size, renderer=renderer, samples=1).linear[..., 0])


def test_accents_greek_and_cyrillic_have_letters_of_their_own():
    missing = ink("\N{WHITE SQUARE}")
    pictures = [ink(letter) for letter in "eéèłΩλЖя"]
    assert all(np.abs(picture - missing).max() > 0.5 for picture in pictures)
    assert len({picture.tobytes() for picture in pictures}) == len(pictures)
    assert (ink("e\u0301\r\n") == pictures[1]).all()


def test_text_is_sharp_from_near_and_keeps_its_weight_from_far(renderer):
    stem = ink("l", renderer, (256, 256), distance=0.1, x=-0.015)[128]
    assert (stem.min(), stem.max()) == approx((0, 1), abs=0.01)
    assert ((stem > 0.05) & (stem < 0.95)).sum() <= 4

    words = "Enfilade " * 20
    fine, coarse = (ink(words, renderer, size) for size in ((1280, 320), (48, 12)))
    assert coarse.mean() == approx(fine.mean(), rel=0.1)


def test_a_placard_grows_to_hold_its_text():
    short, long = (ef.Placard("Title", text, stand=False) for text in ("A", "W" * 600))
    assert long.bounds.size[0] == approx(short.bounds.size[0])
    assert long.bounds.size[1] > 3 * short.bounds.size[1]


def test_a_variable_is_set_by_name_and_by_keys(renderer):
    paint = ef.Variable("paint", (1, 0, 0))
    key = ef.Key("C", {paint: paint.zxy})
    scene = ef.Scene(background=paint, keys=[key])
    pressed = evaluate(key.values[0], {"paint.x": 1, "paint.y": 0, "paint.z": 0})
    values = dict(zip(paint.names, pressed, strict=True))
    for given in (values, {"paint": (0, 1, 0)}):
        assert ef.render(scene, (1, 1), renderer=renderer, values=given).linear[0, 0] == approx(
            (0, 1, 0)
        )
    assert scene.sliders == ()


SIZE = ef.Variable("size", 1)


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: ef.Museum(), "from 1 to 1,000 rooms"),
        (lambda: ef.Museum(ef.Room()), "room number 1 has no name"),
        (lambda: ef.Museum(rooms("a", "a")), "Two rooms are named 'a'"),
        (lambda: ef.Museum(ef.Object(ef.Box())), "holds Rooms and Scenes"),
        (lambda: ef.Museum(rooms("Hall"), start="hal"), "Did you mean 'Hall'"),
        (lambda: ef.Museum(rooms("a", "b"), plan=[["a"]]), "'b' is not on the plan"),
        (lambda: ef.Museum(rooms("a"), plan=[["a", "a"]]), "twice"),
        (lambda: ef.Museum(rooms("a", "b"), plan=["a", "b"]), "rows of names"),
        (lambda: ef.Museum(rooms("a", "b"), plan=[["a", None, "b"]]), "No door leads to 'b'"),
        (lambda: ef.Museum(rooms("a", "b", size=(2, 2, 2))), "too small for a door"),
        (
            lambda: ef.Museum(rooms("a"), portals=[ef.Portal(ef.Opening(), ef.Opening())]),
            "its room",
        ),
        (lambda: ef.Placard("a", "b" * 3000), "2,000 letters"),
        (lambda: ef.Key("w", {SIZE: 1}), "leaves these free"),
        (lambda: ef.Key("z", {SIZE: (1, 2)}), "must be a number"),
        (lambda: ef.Key("z", {ef.time: 1}), "must be a Variable"),
        (lambda: ef.Variable("a", ef.time), "plain numbers"),
        (lambda: ef.Scene(ef.PointLight(ef.crosshair.position)), "Only a Key"),
    ],
)
def test_mistakes_are_named(make, words):
    with pytest.raises(ef.SceneError, match=words):
        make()


def test_an_outdoor_door_finds_clear_ground():
    lawn = ef.Object(ef.Box((14, 1, 14)), position=(0, -0.5, 0))
    tree = ef.Object(ef.Cylinder(0.3, 4), position=(0, 2, -6.5))
    park = ef.Scene(lawn, tree, camera=ef.Camera((0, 1.65, 7), (0, 1, 0))).named("Park")
    x, y, z = ef.Museum(park, *rooms("Hall")).doors[0][0].foot
    assert y == approx(0) and max(abs(x), abs(z)) < 7 and np.hypot(x, z + 6.5) > 1.5


def test_a_door_makes_way_for_another_rooms_portal():
    link = ef.Portal(ef.Opening(2, (0, 1, -5), room="a"), ef.Opening(2, (0, 1, 0), room="b"))
    (door,) = ef.Museum(rooms("a", "b"), portals=[link]).doors[0]
    assert abs(door.foot[0]) > 2.2


def test_an_error_names_its_room():
    broken = ef.Room(name="Annex", camera=ef.Camera((0, 1, 1), (0, 1, 0), 260 + ef.time))
    with pytest.raises(ef.SceneError, match="In the room 'Annex': Camera fov"):
        ef.render(ef.Museum(*rooms("Hall"), broken), (8, 8))


@pytest.mark.slow
def test_the_skylight_does_not_fight_with_the_ceiling():
    hall = museum.scene("hall")
    live, traced = (
        ef.render(hall, (320, 180), renderer=name, **options).pixels[:10, 115:215]
        for name, options in (("live", {}), ("whitted", {"samples": 4, "bounces": 1}))
    )
    assert (np.abs(live.astype(int) - traced).max(axis=-1) > 30).mean() < 0.02
