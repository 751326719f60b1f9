"""glTF's skins and morphs, held to the specification's formulas written plainly with SciPy."""

import pickle
import sys
from types import SimpleNamespace

import numpy as np
import pytest
from pytest import approx
from scipy.interpolate import CubicHermiteSpline
from scipy.spatial.transform import Rotation, Slerp

import enfilade as ef
from enfilade.scene import tessellation
from enfilade.scene.digest import digest
from enfilade.trace import bvh
from tests.support.browser import CHROMIUM, Tab, chromium
from tests.support.gltf_files import PRIMITIVE, add, changed, load, objects
from tests.support.needs import require
from tests.support.optics import flat_on, light_of, unit

CLIPS = {"LINEAR": 2.0, "STEP": 1.5, "CUBICSPLINE": 3.0}  # each is named for its interpolation
JOINTS, TARGETS, HOLDER = 9, 7, 10


def creature(mirror=1, joints=JOINTS):
    """A ball with eight influences a vertex, on a chain of joints that is outside the scene."""
    random, ball = (
        np.random.default_rng(0),
        tessellation.sphere(16).placed(np.diag([0.7, 0.7, 0.7, 1])).trimmed,
    )
    document = {"asset": {"version": "2.0"}, "buffers": [], "bufferViews": [], "accessors": []}
    count = len(ball.vertices)

    def stored(array, kind="<f4"):
        return add(document, np.asarray(array).astype(kind))

    def smooth(size):
        return size * np.sin(2 * ball.vertices @ random.normal(size=(3, 3)))

    influence = np.exp(2 * ball.vertices @ random.normal(size=(3, 8)))
    made = SimpleNamespace(document=document, ball=ball, clips={})
    made.weights = influence / influence.sum(axis=1, keepdims=True)
    made.joints = np.tile(random.permutation(JOINTS)[:8], (count, 1))
    made.tangents = np.c_[unit(np.cross(ball.normals, (0.1, 1, 0.2))), -np.ones(count)]
    made.targets = [
        [smooth(0.1) * (ball.vertices[:, :1] > 0) for _ in range(3)] for _ in range(TARGETS)
    ]
    made.binds = np.tile(np.eye(4), (joints, 1, 1))
    made.binds[:, :3, 3] = random.normal(0, 0.05, (joints, 3))
    attributes = {"POSITION": ball.vertices, "NORMAL": ball.normals, "TANGENT": made.tangents}
    attributes |= {"TEXCOORD_0": ball.uvs, "COLOR_0": ball.normals / 2 + 0.5}
    attributes |= {f"WEIGHTS_{n}": made.weights[:, 4 * n :][:, :4] for n in (0, 1)}
    primitive = {
        "attributes": {name: stored(rows) for name, rows in attributes.items()}
        | {f"JOINTS_{n}": stored(made.joints[:, 4 * n :][:, :4], "u1") for n in (0, 1)},
        "indices": stored(ball.faces.ravel(), "<u2"),
        "targets": [
            dict(zip(attributes, map(stored, each), strict=False)) for each in made.targets
        ],
        "material": 0,
    }
    nodes = [{"translation": [0, 0.02, 0], "children": [n + 1]} for n in range(joints)]
    nodes[-1] = {"matrix": [1, 0, 0, 0, 0.3, 1, 0, 0, 0, 0, 1, 0, 0.1, 0, 0, 1]}
    nodes.append({"scale": [mirror, 1.3, 0.8], "children": [0]})
    nodes.append({"mesh": 0, "skin": 0, "translation": [50, 0, 0]})  # whose place is ignored

    animations = []
    for mode, seconds in CLIPS.items():
        keys = made.clips[mode] = {}
        rows = 12 if mode == "CUBICSPLINE" else 4
        for node in [*range(len(animations), JOINTS - 1, 2), *range(JOINTS - 1, joints - 1)]:
            turns = random.normal((0, 0, 0, 1), 0.15, (rows, 4))
            keys[node, "rotation"] = unit(turns) * (1 if rows > 4 else [[1], [-1], [1], [1]])
            keys[node, "translation"] = random.normal(0, 0.05, (rows, 3))
        keys[3, "scale"] = random.uniform(0.8, 1.2, (rows, 3))
        keys[joints + 1, "weights"] = random.uniform(-0.5, 1, (rows, TARGETS))
        clock = stored(seconds * np.array([0.125, 0.25, 0.75, 1]))
        outputs = (v.ravel() if path == "weights" else v for (_, path), v in keys.items())
        samplers = [{"input": clock, "output": stored(v), "interpolation": mode} for v in outputs]
        targets = ({"node": node, "path": path} for node, path in keys)
        channels = [{"sampler": n, "target": target} for n, target in enumerate(targets)]
        animations.append({"name": mode, "samplers": samplers, "channels": channels})
    binds = stored(made.binds.swapaxes(1, 2))
    document |= {
        "scenes": [{"nodes": [joints + 1]}],
        "nodes": nodes,
        "meshes": [{"primitives": [primitive], "weights": [0.5] * TARGETS}],
        "materials": [{"pbrMetallicRoughness": {"metallicFactor": 0}}],
        "skins": [{"joints": list(range(joints)), "inverseBindMatrices": binds}],
        "animations": animations,
    }
    return made


def keyed(made, clip, time, node, path, rest):
    if (values := made.clips.get(clip, {}).get((node, path))) is None:
        return np.array(rest, float)
    times = CLIPS[clip] * np.array([0.125, 0.25, 0.75, 1])
    time = max(time % CLIPS[clip], times[0])
    if clip == "STEP":
        return values[np.searchsorted(times, time, side="right") - 1]
    if clip == "LINEAR" and path == "rotation":
        return Slerp(times, Rotation.from_quat(values))(time).as_quat()
    if clip == "LINEAR":
        return np.array([np.interp(time, times, column) for column in values.T])
    key = np.searchsorted(times, time, side="right") - 1
    start, out_tangent, in_tangent, end = values[3 * key + 1 :][:4]
    return CubicHermiteSpline(times[key:][:2], [start, end], [out_tangent, in_tangent])(time)


def placed(made, clip, time, index):
    nodes = made.document["nodes"]
    own = np.reshape(nodes[index].get("matrix", np.eye(4)), (4, 4)).T
    if "matrix" not in nodes[index]:
        rests = {"translation": (0, 0, 0), "rotation": (0, 0, 0, 1), "scale": (1, 1, 1)}
        t, q, s = (keyed(made, clip, time, index, p, nodes[index].get(p, rests[p])) for p in rests)
        own[:3] = np.c_[Rotation.from_quat(q).as_matrix() * s, t]
    parents = [n for n, node in enumerate(nodes) if index in node.get("children", [])]
    return placed(made, clip, time, parents[0]) @ own if parents else own


def posed(made, clip, time):
    """The creature as a plain mesh."""
    weights = keyed(made, clip, time, HOLDER, "weights", [0.5] * TARGETS)
    rest = [made.ball.vertices, made.ball.normals, made.tangents[:, :3]]
    points, normals, tangents = (rest + np.tensordot(weights, made.targets, 1))[..., None]
    joints = np.array([placed(made, clip, time, n) for n in range(JOINTS)]) @ made.binds
    blend = (made.weights[..., None, None] * joints[made.joints]).sum(axis=1)
    linear, sign = blend[:, :3, :3], np.sign(np.linalg.det(blend))
    return ef.Mesh(
        (linear @ points)[..., 0] + blend[:, :3, 3],
        made.ball.faces[:, :: int(sign[0])],
        unit((np.linalg.inv(linear).mT @ normals)[..., 0]),
        made.ball.uvs * (1, -1) + (0, 1),
        tangents=np.c_[unit((linear @ tangents)[..., 0]), -sign],
    )


def corners(mesh):
    return mesh.vertices[mesh.faces]


@pytest.fixture(scope="module")
def made():
    return creature()


@pytest.mark.parametrize("mirror", [1, -1])
@pytest.mark.parametrize("clip", [*CLIPS, None])
def test_triangles_and_bounds_follow_morphs_and_then_the_skin(tmp_path, clip, mirror):
    made = creature(mirror)
    model = load(tmp_path, made.document, animation=clip)
    assert model.duration == CLIPS.get(clip)
    assert np.array(model.bounds) == approx(posed(made, clip, 0).box, abs=1e-5)
    for time in (0, 0.375, 0.6, 1.3, 7.7):
        assert np.abs(model.triangles(time) - corners(posed(made, clip, time))).max() < 1e-4


def test_an_expression_chooses_the_clip_for_skins_and_for_rigid_nodes(tmp_path, made):
    rigid = changed(made.document, ("scenes", 0, "nodes"), [JOINTS, HOLDER])
    rigid["nodes"][JOINTS - 1]["mesh"] = 0
    chosen = load(tmp_path, rigid, animation=ef.time / 10)
    assert chosen.duration == max(CLIPS.values())
    rest = made.ball.vertices + 0.5 * np.sum(made.targets, axis=0)[0]
    for number, clip in enumerate(CLIPS):
        for time in 10 * number + np.array([0.05, 0.7, 1.3, 1.9, 2.9]):
            matrix = placed(made, clip, time, JOINTS - 1)
            carried = (rest @ matrix[:3, :3].T + matrix[:3, 3])[made.ball.faces]
            expected = np.concatenate([carried, corners(posed(made, clip, time))])
            assert np.abs(chosen.triangles(time) - expected).max() < 1e-4


def test_every_renderer_draws_the_posed_mesh(tmp_path, renderer):
    """Two creatures, one mirrored, whose normals, tangents and uvs all show."""
    paint = ef.Phong(lambda s: (s.uv.x, s.uv.y, 1), 0, normal_map=lambda s: (0.5, 0.3, 1))
    choice, both = ef.Slider("clip", 0, min=0, max=2), [creature(1), creature(-1)]

    def scene(nodes):
        apart = [ef.Group(node, position=(x, 0, 0)) for node, x in zip(nodes, (-1, 1), strict=True)]
        return ef.Scene(apart, ef.SunLight((1, -1, -2)), camera=flat_on(4), ambient=0.1)

    models = [load(tmp_path, made.document, material=paint, animation=choice) for made in both]
    for number, clip in enumerate(CLIPS):
        plain = [ef.Object(posed(made, clip, 1.3), paint, sides="front") for made in both]
        got = light_of(scene(models), 48, renderer=renderer, time=1.3, values={"clip": number})
        error = np.abs(got - light_of(scene(plain), 48, renderer=renderer)).max(axis=2)
        assert (got[..., 2] > 0.2).mean() > 0.08
        assert (error > 0.02).mean() < 0.01


def test_a_skin_of_glass_looks_the_same_at_any_scale_and_place(tmp_path, made, renderer):
    """Its thickness is in its own units, and 32 bits could not tell its vertices apart there."""

    def seen(scale, place):
        root = {"scale": [scale] * 3, "translation": place, "children": [0]}
        volume = {"thicknessFactor": 1, "attenuationColor": [0.5] * 3, "attenuationDistance": scale}
        document = changed(made.document, ("nodes", JOINTS), root)
        document["materials"][0]["extensions"] = {
            "KHR_materials_transmission": {"transmissionFactor": 1},
            "KHR_materials_volume": volume,
        }
        camera = ef.Camera(np.add(place, (0, 0, 3 * scale)), place)
        scene = ef.Scene(load(tmp_path, document), camera=camera, background=1)
        return light_of(scene, 16, renderer=renderer, time=1)

    near, far = seen(1, [0, 0, 0]), seen(0.01, [4e5, 100, 5e6])
    assert (near < 0.7).mean() > 0.1
    assert np.abs(far - near).mean() < 0.01


def test_morphs_alone_move_with_their_node_and_keep_colours_and_flat_faces(
    tmp_path, made, renderer
):
    document = changed(made.document, ("nodes", HOLDER), {"mesh": 0, "translation": [0.2, 0, 0]})
    del document["meshes"][0]["primitives"][0]["attributes"]["NORMAL"]
    model = load(tmp_path, document)
    weights = keyed(made, "LINEAR", 1, HOLDER, "weights", None)
    points = made.ball.vertices + np.tensordot(weights, made.targets, 1)[0] + (0.2, 0, 0)
    mesh = ef.Mesh(points, made.ball.faces, colors=made.ball.normals / 2 + 0.5)
    got, expected = (
        light_of(ef.Scene(node, camera=flat_on()), 24, renderer=renderer, time=1)
        for node in (model, ef.Object(mesh, objects(model)[0].material))
    )
    assert (np.abs(got - expected) > 0.02).mean() < 0.02


def test_its_shadow_follows_it_far_from_where_it_starts(tmp_path, made):
    document = changed(made.document, ("scenes", 0, "nodes"), [HOLDER])
    times, places = np.array([0, 40, 41, 42], "<f4"), np.outer([0, 0, 30, 0], (1, 0, 0))
    sampler = {"input": add(document, times), "output": add(document, places.astype("<f4"))}
    channel = {"sampler": 0, "target": {"node": JOINTS, "path": "translation"}}
    document["animations"] = [{"samplers": [sampler], "channels": [channel]}]
    wall = ef.Object(ef.Plane(), ef.Diffuse(1), position=(0, 0, -2), rotation=(90, 0, 0))
    camera = ef.Camera((28, 0, 5), (28, 0, 0), orthographic=True, height=6)
    scene = ef.Scene(load(tmp_path, document), wall, ef.SunLight((-2, 0, -1)), camera=camera)
    live, traced = (light_of(scene, 24, renderer=name, time=41) for name in ("live", "whitted"))
    assert (traced < 0.5 * np.median(traced)).mean() > 0.03
    assert (np.abs(live - traced) > 0.1).mean() < 0.02


def test_the_tracers_refit_its_tree(tmp_path, made, monkeypatch):
    builds, build = [], bvh.build
    monkeypatch.setattr(bvh, "build", lambda *given: builds.append(1) or build(*given))
    frames = ef.frames(load(tmp_path, made.document), [0, 0.5, 1], (8, 8), show="depth")
    assert len({frame.linear.tobytes() for frame in frames}) == 3
    assert len(builds) == 1


def test_pythons_work_for_a_frame_does_not_grow_with_the_joints(tmp_path):
    def calls(joints):
        model = load(tmp_path, creature(joints=joints).document)
        frames, events = ef.frames(model, [0, 1, 1.5], (8, 8), renderer="live"), []
        next(frames), next(frames)
        sys.setprofile(
            lambda frame, *_: "enfilade" in frame.f_code.co_filename and events.append(1)
        )
        next(frames)
        sys.setprofile(None)
        return len(events)

    assert calls(150) < 1.1 * calls(JOINTS)


def test_it_can_be_sent_to_a_worker_and_has_a_digest(tmp_path, made):
    model, other = (load(tmp_path, made.document, animation=n) for n in (0, 1))
    copy = pickle.loads(pickle.dumps(model))
    assert (copy.triangles(1.3) == model.triangles(1.3)).all()
    assert digest(copy) == digest(load(tmp_path, made.document)) != digest(other)


@pytest.mark.slow
def test_the_page_plays_it(tmp_path, made):
    require(CHROMIUM, "Chromium")
    model = load(tmp_path, made.document, animation=ef.Slider("clip", 2, min=0, max=2))
    scene = ef.Scene(model, camera=ef.Camera((0, 0, 3), (0, 0, 0)))
    ef.publish(scene, tmp_path / "page.html")
    with chromium() as browser:
        shown = Tab(browser, (96, 96)).open(tmp_path / "page.html", "time=1.3&hud=0").pixels()
    now, before = (ef.render(scene, (96, 96), time=t, renderer="live").pixels for t in (1.3, 0))
    assert np.abs(shown - now).mean() < 0.3 * np.abs(shown - before).mean()


@pytest.mark.parametrize(
    ("path", "value", "message"),
    [
        (("nodes", 4, "children"), [5, JOINTS], "cycle"),
        (("skins", 0, "joints"), [0, 1], r"uses joint \d, but its skin has 2"),
        (("skins", 0, "joints", 0), 99, r"nodes\[99\]"),
        (("skins", 0, "joints"), [0] * 10, "10 joints but 9 bind matrices"),
        (("nodes", 0, "scale"), [1, 1e999, 1], "not finite"),
        (("meshes", 0, "weights", 0), float("nan"), "not finite"),
        ((*PRIMITIVE, "targets"), [{"POSITION": 0}], "1 morph targets, but a clip has 7"),
        ((*PRIMITIVE, "attributes", "WEIGHTS_1"), np.nan, "weights of vertex 0 are not finite"),
    ],
)
def test_a_damaged_rig_is_refused(tmp_path, made, path, value, message):
    document = changed(made.document, path, value)
    if path[-1] == "WEIGHTS_1":
        weights = np.full((len(made.weights), 4), value, "<f4")
        document = changed(document, path, add(document, weights))
    with pytest.raises(ef.FileError, match=message):
        load(tmp_path, document)
