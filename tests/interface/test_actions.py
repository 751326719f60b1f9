"""The table of actions, run by the controller with no window and no browser."""

import re
from collections import defaultdict
from pathlib import Path
from string import ascii_uppercase

import numpy as np
import pytest
from pytest import approx

import enfilade as ef
from enfilade import flat, museum, sdf
from enfilade.interface.actions import Context, When, actions
from enfilade.interface.arranging import Arrangement
from enfilade.interface.controller import Controller
from enfilade.interface.gestures import Gestures
from enfilade.interface.keymap import Keymaps, label_of
from enfilade.interface.minimap import Minimap
from enfilade.interface.navigation import connect, observe
from enfilade.maths.tape import Tape, evaluate
from enfilade.scene.motion import setting_values
from enfilade.spaces.portal_graph import PortalGraph
from enfilade.web.catalogue import worded
from enfilade.window.navigator import Navigator

RED, BLUE = ef.Slider("red", 2, min=0, max=4), ef.Slider("blue", 0.5, min=0, max=1)
LIFT = ef.Variable("lift", 1)
BALL = ef.Object(ef.Sphere(0.1), ef.Unlit((RED, 0, BLUE)), position=(2, LIFT, 0))
CAMERA = ef.Camera((0, 1.6, 2), (0, 1.6, 0))
OPEN_AIR = ef.Scene(BALL, camera=CAMERA, duration=8)
KEYS = [ef.Key("up", {LIFT: LIFT + 1}, "raise it"), ef.Key("z", {LIFT: ef.visitor.z}, "copy z")]
MUSEUM = ef.Museum(
    ef.Room(BALL, name="Hall", size=(6, 4, 8), keys=KEYS, camera=CAMERA),
    ef.Room(name="North"),
    ef.Room(name="East"),
    plan=[["North", None], ["Hall", "East"]],
)
DISC = flat.Object(sdf.circle(0.3), flat.Emissive())
PLANE = flat.Scene(flat.Beam((-1, 0)), DISC, height=2)


class Host:
    """A controller on a scene. The commands that only a real host has are noted in `calls`."""

    def __init__(self, scene, host=When.WINDOW, is_orbiting=False):
        values, self.calls, self.view = setting_values(scene.settings, {}) | {"time": 0.0}, [], None
        is_flat = isinstance(scene, flat.Scene)
        self.subject = Arrangement(scene) if is_flat else PortalGraph(scene, 1)
        values |= self.subject.values if is_flat else {}
        keymaps = Keymaps(host | When.WITH_GROUND, self.subject)
        self.controller = controller = Controller(values, keymaps.get, Tape.run)
        for name in ("capture_mouse", "release_mouse", "screenshot", "quit", "report", "explain"):
            controller.commands[name] = lambda *given, name=name: self.calls.append((name, *given))
        controller.set({"@height": 200, "@size": (400, 200)})
        if not is_flat:
            self.view = Navigator(self.subject, values, is_orbiting)
            connect(controller, self.view)

    def frame(self, seconds=0.1):
        self.controller.advance(seconds)
        if self.view:
            self.view.follow_camera(self.controller.values)
            observe(self.controller, self.view)

    def tap(self, *keys, shift=False, seconds=0.1):
        self.controller.set({"@shift": shift})
        for key in keys:
            self.controller.key_down(key)
            self.controller.key_up(key)
        self.frame(seconds)

    def point(self, gesture, pointer=(0, 0), delta=(0, 0), amount=0):
        self.controller.set({"@pointer": pointer, "@delta": delta})
        return self.controller.fire(gesture, amount)

    def __getitem__(self, name):
        return self.controller.values[name]

    def outcome(self):
        """All that a visitor could notice."""
        controller, view = self.controller, self.view
        noticed = ("@panel", "@paused", "@tracing", "@inspecting", "@speed", "@zoom")
        noticed += ("@center.x", "@center.y")
        seen = [controller.values, controller.sliders, [controller.state[n] for n in noticed]]
        pose = view and (view.mode, view.pose.space, *view.pose.position, *view.pose.target)
        return [*seen, pose, len(self.calls)]


SITUATIONS = {
    "walking": (OPEN_AIR, False),
    "orbiting": (OPEN_AIR, True),
    "museum": (MUSEUM, False),
    "2D": (PLANE, False),
}


def idle_inputs(one, names, is_orbiting=False, space=0):
    """Those of some inputs after which all is as it would have been without them."""
    controller, (values, state) = one.controller, (one.controller.values, one.controller.state)
    keymap = controller.keymap

    def outcome_of(name):
        controller.values, controller.state, one.calls = values, dict(state), []
        if one.view:
            one.view = Navigator(one.subject, values, is_orbiting)
            one.view.jump(space, values)
            connect(controller, one.view)
            one.point("drag", delta=(9, 0))  # so that there is something to undo
        if name == "pinch":
            controller.set({"@dragging": 0})  # it does nothing while a thing is held
        if name in keymap.bindings and keymap.bindings[name].trigger == "hold":
            controller.key_down(name), controller.key_up(name)
        else:
            one.point(name, pointer=(10, 10), delta=(5, 8), amount=2.2)
        one.frame()
        return one.outcome()

    idle = outcome_of("unbound")
    found = [name for name in names if outcome_of(name) == idle]
    assert outcome_of("unbound") == idle
    controller.values, controller.state = values, state
    return found


@pytest.mark.parametrize("situation", SITUATIONS)
@pytest.mark.parametrize("host", [When.WINDOW, When.PAGE], ids=["window", "page"])
def test_every_input_that_the_help_names_does_something(situation, host):
    scene, is_orbiting = SITUATIONS[situation]
    one = Host(scene, host, is_orbiting)
    one.point("press"), one.point("drag", delta=(9, 0))
    one.tap("h", "Space", "Period", shift=True)
    named = [name for row in one.controller.keymap.help for name in row.inputs]
    assert len(named) > 12 and not idle_inputs(one, named, is_orbiting)


def inputs_named_in(placard):
    """Read from its words, and not from the table of actions."""
    words = re.findall(r"Shift\+\w+|full stop|[\w−+]+", placard.controls)
    known = {"−": "-", "+": "+", "Up": "ArrowUp", "Down": "ArrowDown", "full stop": "Period"}
    known |= {"Comma": "Comma", "comma": "Comma", "Space": "Space", "Tab": "Tab", "click": "click"}
    known |= {"Shift+Down": "Shift+ArrowDown", "Shift+T": "t", "slider": "slider 0"}
    known |= {key: f"Key{key}" if key in "WASDEQ" else key.lower() for key in ascii_uppercase}
    assert not [word for word in words if "+" in word and word not in known]
    return [known[word] for word in words if word in known]


@pytest.mark.slow
def test_every_key_that_a_placard_or_the_help_names_works_in_every_room_of_the_museum():
    scene = museum.scene("museum")
    one, read = Host(scene, When.PAGE), set()
    in_window = Keymaps(When.WINDOW | When.WITH_GROUND, one.subject)
    for space, room in enumerate(scene.rooms):
        placards = [node for node, _ in worded(room.nodes) if isinstance(node, ef.Placard)]
        on_placards = {name for placard in placards for name in inputs_named_in(placard)}
        read |= on_placards
        one.controller.set({"@paused": 0})
        one.point("room button", amount=space), one.frame()
        assert on_placards <= in_window.get(space, False, False).bindings.keys(), room.name
        in_help = {name for row in one.controller.keymap.help for name in row.inputs}
        # On a page Tab is the browser's, and moves the focus to the next slider.
        assert not idle_inputs(one, (on_placards | in_help) - {"Tab"}, space=space), room.name
        if "+" in on_placards:  # it must change the room's slider, even while time has one too
            one.tap("Space"), (before := one.controller.sliders), one.tap("+")
            assert one.controller.sliders[0].value > before[0].value
    assert {"t", "i", "-", "+", "z", "ArrowUp", "Period", "KeyW", "Shift+ArrowDown"} <= read


def test_the_keyboard_alone_puts_a_portal_on_the_floor():
    host = Host(museum.scene("portals"), When.PAGE)
    for _ in range(2):
        host.tap("ArrowDown", shift=True, seconds=0.25)
    host.tap("z")
    place, turn = (
        [host[f"blue {part}.{axis}"] for axis in "xyz"] for part in ("position", "rotation")
    )
    assert (place[1], turn[0], host["portal height"]) == approx((0, -90, 2.4), abs=0.01)


def test_while_inspecting_a_click_explains_and_does_not_capture_the_mouse():
    host = Host(OPEN_AIR)
    host.tap("i")
    assert host.controller.state["@inspecting"] and host.calls == [("release_mouse",)]

    host = Host(OPEN_AIR)
    host.controller.set({"@inspecting": 1})
    host.controller.commands["explain"] = lambda *given: host.calls.append(given) or False
    host.point("click", pointer=(12, -7))
    host.controller.set({"@shift": 1})
    host.point("click")
    assert host.calls == [(12, -7, 0), (0, 0, 1)] and not host.controller.is_paused
    host.controller.commands["explain"] = lambda *_: True  # the scene moves
    host.point("click")
    assert host.controller.is_paused
    assert "capture" not in " ".join(row.text for row in host.controller.keymap.help)
    host.tap("Escape")
    assert not host.controller.state["@inspecting"]


def test_a_page_has_buttons_to_trace_and_inspect_and_a_tap_explains():
    host = Host(MUSEUM, When.PAGE)
    controller, gestures = host.controller, Gestures(host.controller)
    for tracer, running in ((0, (1, 0)), (1, (1, 1)), (1, (0, 1))):
        controller.fire("trace button", tracer)
        assert (controller.state["@tracing"], controller.state["@path_tracing"]) == running
    controller.fire("inspect button")
    for x in (50, 300):  # on the left, the finger might have been about to walk
        gestures.locate(x, 90, 400, 200), gestures.press(1, "touch", True), gestures.release(1)
    assert host.calls[1:] == [("explain", -150, -10, 0), ("explain", 100, -10, 0)]
    controller.fire("inspect button")
    assert not controller.state["@inspecting"]


def every_action():
    """Those of a full museum and of a 2D scene, whatever their conditions."""
    sliders = OPEN_AIR.sliders
    solid = list(actions(Context(When.ALWAYS, False, None, sliders, rooms=10)))
    plane = list(
        actions(Context(When.ALWAYS, False, None, sliders, arrangement=Arrangement(PLANE)))
    )
    return solid, plane


def test_help_texts_name_no_key_but_a_shift_that_counts():
    for action in (action for table in every_action() for action in table):
        assert set(re.findall(r"\b[A-Z]\w*", action.help)) <= {"Shift"}
        read = {name for each in action.inputs.values() for s in each for name in s.tape.inputs}
        assert "Shift" not in action.help or "@shift" in read


def test_the_manual_lists_the_table_of_actions():
    solid, plane = (
        [(label_of(a.inputs), a.help, a.when) for a in t if a.help] for t in every_action()
    )
    tables = defaultdict(list)
    for row in dict.fromkeys(solid + plane):
        label, text, when = row
        mode = when & (When.INSPECTING | When.WALKING | When.ORBITING)
        kind = "Any scene" if row in solid and row in plane else "3D" if row in solid else "2D"
        only = ", ".join(flag.name.lower().replace("_", " ") for flag in when & ~mode)
        tables[mode.name.title() if mode else kind].append(f"| {label} | {text} | {only} |")
    expected = "\n\n".join(
        "\n".join([f"| {title} | Effect | Only |", "|---|---|---|", *rows])
        for title, rows in tables.items()
    )
    manual = (Path(__file__).parents[2] / "docs" / "commands.md").read_text("utf-8")
    listed = manual.partition("## Keys\n")[2].partition("\n## ")[0]
    assert re.findall(r"(?m)^\|.*", listed) == re.findall(r"(?m)^\|.*", expected), expected


def test_a_scene_takes_over_an_arrow_and_the_help_follows():
    host = Host(MUSEUM)
    labels = {row.text: row.label for row in host.controller.keymap.help}
    assert (labels["raise it"], labels["look up or down"]) == ("Up", "Shift+Up, Down")
    assert labels["go to that room"] == "1 2 3"
    for key in ("ArrowUp", "ArrowUp", "ArrowUp"):  # held, and so repeated
        host.controller.key_down(key)
    host.frame()
    assert host["lift"] == 4 and host.view.pose.axes()[2] == approx((0, 0, -1))
    host.tap("ArrowUp", shift=True)
    assert host["lift"] == 4 and host.view.pose.axes()[2][1] == approx(np.sin(np.radians(8)))
    host.tap("z")
    assert host["lift"] == approx(2)
    host.tap("Digit2")
    labels = {row.text: row.label for row in host.controller.keymap.help}
    assert labels["look up or down"] == "Up, Down"
    assert "change the chosen slider" not in labels


def test_speeds():
    def metres(*keys, notches=0, **how):
        host = Host(MUSEUM)
        host.point("wheel", amount=notches)
        host.tap(*keys, **how)
        return np.linalg.norm((host.view.pose.position - (0, 0, 2))[::2])

    assert metres("KeyW") == approx(0.24) == metres("KeyW", "KeyA")
    assert metres("KeyW", shift=True) == approx(4 * 0.24)
    assert metres("KeyW", notches=4) == approx(2 * 0.24)
    assert [metres("KeyW", notches=n) for n in (-99, 99)] == approx([0.24 / 4, 0.24 * 4])
    assert metres("KeyW", seconds=30) == approx(0.6)  # a stall counts as a quarter of a second
    assert metres("KeyW", "KeyS") == 0


def test_the_clock_and_its_slider():
    host = Host(OPEN_AIR)
    host.frame(9)
    host.controller.key_down("Space"), host.controller.key_down("Space")  # a repeat is ignored
    host.frame(5)
    timeline = host.controller.sliders[-1]
    assert (timeline.name, timeline.value, timeline.max, timeline.is_chosen) == ("time", 9, 16, 0)
    host.tap("Tab", shift=True)
    host.tap("Comma", shift=True), host.tap("Period"), host.tap("+")
    assert host["time"] == approx(8 + 1 / 30 + 16 / 40)
    host.tap("Home", "Comma")
    assert host["time"] == 0
    host.controller.key_up("Space"), host.tap("Space", seconds=2)
    assert host["time"] == 2 and len(host.controller.sliders) == 2


def test_sliders_move_by_fortieths_within_their_range():
    host = Host(OPEN_AIR)
    first, second = (slider.name for slider in OPEN_AIR.sliders)
    start = dict(host.controller.values)
    host.tap("=", "Tab", "-")
    step = {"red": 0.1, "blue": 0.025}
    assert host[first] == approx(start[first] + step[first])
    assert host[second] == approx(start[second] - step[second])
    host.controller.fire("slider 0", -7), host.tap("-")
    assert host[first] == 0


def test_paging_wraps_round_and_steps_over_a_closed_room():
    host = Host(MUSEUM)
    host.tap("m", "PageUp")
    assert (host.view.pose.space, host.controller.panel) == (2, "")
    host.subject.closed.add(1)
    host.tap("PageDown", "PageDown")
    assert host.view.pose.space == 2


def test_a_click_is_not_a_drag_and_a_thumb_walks_while_a_finger_looks():
    host = Host(MUSEUM, When.PAGE)
    gestures = Gestures(host.controller)

    def stroke(number, device, start, end):
        gestures.locate(*start, 400, 200), gestures.press(number, device, True)
        gestures.locate(*end, 400, 200), gestures.move(number)

    stroke(0, "mouse", (50, 50), (50, 52)), gestures.release(0)
    stroke(0, "mouse", (50, 50), (50, 90)), gestures.release(0)
    stroke(1, "touch", (300, 50), (300, 50)), gestures.release(1)
    assert host.calls == [("capture_mouse",)]

    stroke(1, "touch", (50, 150), (50, 125))  # half a full push
    host.frame()
    assert host.view.pose.position[::2] == approx((0, 2 - 0.12))
    stroke(2, "touch", (300, 100), (200, 100)), gestures.release(1)
    host.frame()
    assert host.view.pose.position[::2] == approx((0, 2 - 0.12))
    assert host.view.pose.axes()[0][2] == approx(np.sin(np.radians(24)))


def test_the_minimap_follows_the_plan_and_the_visitor():
    minimap, host = Minimap(MUSEUM), Host(MUSEUM)
    assert (minimap.columns, minimap.rows) == (2, 2)
    middles = [
        (x + w / 2, y + h / 2) for x, y, w, h in (*(r.box for r in minimap.rooms), *minimap.doors)
    ]
    assert np.array(middles) == approx(
        np.array([(0.5, 1.5), (0.5, 0.5), (1.5, 1.5), (0.5, 1), (1, 1.5)])
    )
    ((x, y, heading),) = host.controller.evaluate(minimap.marker)
    assert (x, heading) == approx((0.5, 0)) and 1.6 < y < 1.75  # halfway to the south wall
    host.tap("ArrowRight", seconds=0.25)
    assert host.controller.evaluate(minimap.marker)[0][2] == approx(np.radians(20))


def test_things_are_picked_and_a_beam_only_by_its_source():
    host = Host(PLANE)  # a point is a hundredth of a metre
    assert not [x for x in (-150, -60, 150) if host.point("press", (x, 0))]
    host.point("press"), host.point("drag", (50, 25), (50, 25)), host.point("release")
    host.point("press", (70, -25))  # on neither
    host.point("press", (70, 25)), host.point("right drag", (50, 5), (-20, -20))
    host.point("release")
    assert host.point("wheel", (-100, 0), amount=3)
    reported = np.array([call[1:] for call in host.calls])
    assert reported == approx(np.array([(0.5, -0.25, 0), (0.5, -0.25, 90), (-1, 0, 6)]))


def test_a_beam_from_off_the_screen_is_held_where_it_comes_in():
    host = Host(flat.Scene(flat.Beam((-3, -0.5), 45), flat.Beam((0, 4), -90), height=2))
    assert [host.point("press", at) for at in ((-200, -50), (-160, -90))] == [True, False]
    assert [host.point("press", at) for at in ((0, -98), (0, -70))] == [True, False]


def test_the_plane_slides_and_zooms_under_the_pointer():
    host = Host(PLANE)
    host.point("press", (0, 80)), host.point("drag", delta=(100, 0))  # the disc is now at 100
    host.point("wheel", (140, 60), amount=np.log(2) / np.log(1.15))
    assert host.controller.state["@zoom"] == approx(2)
    # Its middle is twice as far from that place, and its radius is 60 points.
    assert [host.point("press", (60 + x, -60)) for x in (-75, -70, 70, 75)] == [0, 1, 1, 0]
    host.tap("r")
    assert host.point("press", (40, 0)) and not host.point("press", (44, 0))


def test_two_fingers_on_a_thing_pinch_unless_the_first_has_held_it():
    for seconds, is_turned in ((0.1, False), (0.5, True)):
        host = Host(PLANE, When.PAGE)
        gestures, before = Gestures(host.controller), host.controller.values
        gestures.locate(200, 100, 400, 200), gestures.press(1, "touch", True)
        host.frame(seconds)
        gestures.locate(200, 130, 400, 200), gestures.press(2, "touch", True)
        gestures.locate(200, 160, 400, 200), gestures.move(2)
        assert (host.controller.values != before | {"time": seconds}) == is_turned
        assert host.controller.state["@zoom"] == approx(1 if is_turned else 2, rel=0.02)


def test_r_resets_variables_sliders_and_pace_but_not_the_clock():
    host = Host(MUSEUM)
    start = host.controller.values
    host.point("wheel", amount=2), host.tap("ArrowUp", "+", "KeyW")
    assert sum(host[name] != value for name, value in start.items()) == 3
    host.tap("r")
    assert host.controller.values == start | {"time": 0.2}
    assert host.controller.state["@speed"] == 1 and host.view.pose.position == approx((0, 1.6, 2))


def test_the_window_moves_more_things_than_a_shader_has_variables_for():
    discs = [flat.Object(sdf.circle(0.01), flat.Emissive(), (n / 2, 0)) for n in range(90)]
    scene = flat.Scene(discs, height=2)
    host = Host(scene)
    for number in (0, 88):
        host.point("press", (50 * number, 0)), host.point("drag", delta=(0, -100))
    assert host.controller.state["@selected"] == 88
    drawn = host.subject.scene(host.subject.constants(host.controller.values, 88))
    places = [ef.maths.vec2(drawn.things[n].position) for n in (0, 1, 88)]
    assert [evaluate(place, host.controller.values)[1] for place in places] == approx([1, 0, 1])
    assert len(Arrangement(scene, can_recompile=False).scene().things) == 90


def test_a_room_that_is_not_ready_is_waited_for_at_its_door_and_on_a_jump():
    one = Host(MUSEUM)
    view, values = one.view, one.controller.values
    one.subject.ready = {0}
    view.jump(2, values)
    assert (view.pose.space, view.wanted_space(values)) == (0, 2)
    view.jump(0, values)
    assert view.wanted_space(values) is None

    def walk_north():
        for _ in range(40):
            view.move(np.array([0, 0, 1.0]), 0.1, values)
        return view.pose.space, view.wanted_space(values)

    assert walk_north() == (0, 1)
    one.subject.ready.add(1)
    assert walk_north() == (1, None)
