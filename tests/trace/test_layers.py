"""Pbr's layers in the two tracers, against furnaces, closed forms and Airy's formula."""

import numpy as np
import pytest
from pytest import approx

import enfilade as ef
from enfilade import maths
from enfilade.shading.albedo_table import SIDE, albedo_table
from tests.support.optics import flat_on

AT_REST = {
    **dict.fromkeys(("metallic", "clearcoat", "clearcoat_roughness", "sheen"), 0),
    **dict.fromkeys(("iridescence", "anisotropy", "transmission", "thickness", "absorption"), 0),
    **{"color": 1, "roughness": 0, "ior": 1.5, "specular": 1, "specular_color": 1},
    **{"sheen_roughness": 0.5, "iridescence_ior": 1.3, "iridescence_thickness": 400},
    **{"anisotropy_rotation": 0},
}
# With every parameter on a slider, one shader serves all the cases.
EVERYTHING = ef.Pbr(
    **{name: ef.Slider(name, value, min=0, max=2000) for name, value in AT_REST.items()}
)


@pytest.fixture(params=["whitted", "path"])
def tracer(request):
    return request.param


def seen(shape, tracer, values, size=4, samples=256, turn=0, sky=lambda d: 1 + 0 * d):
    thing = ef.Object(shape, EVERYTHING, rotation=(0, ef.Slider("turn", 0, min=0, max=90), 0))
    scene = ef.Scene(thing, camera=flat_on(1), background=sky, ambient=1)
    options = {"samples": samples, "bounces": 64, "values": values | {"turn": turn}}
    return ef.render(scene, (size, size), renderer=tracer, **options).linear


def named(values):
    return ",".join(f"{name}={value}" for name, value in values.items())


@pytest.mark.parametrize(
    "values",
    [
        {"metallic": 1, "roughness": 1},
        {"metallic": 0.5, "roughness": 0.4},
        {"ior": 2.4, "roughness": 0.3},
        {"specular": 0.5, "specular_color": 20, "roughness": 0.6},
        {"clearcoat": 1, "roughness": 0.8},
        {"clearcoat": 0.7, "clearcoat_roughness": 0.6, "metallic": 1},
        {"sheen": 1, "roughness": 0.8},
        {"sheen": 1, "sheen_roughness": 0.25},
        {"sheen": 0.5, "sheen_roughness": 1, "clearcoat": 1},
        {"anisotropy": 1, "metallic": 1, "roughness": 0.2},
        {"anisotropy": 0.5, "metallic": 1, "roughness": 0.5, "anisotropy_rotation": 30},
        {"iridescence": 1, "metallic": 1, "roughness": 0.5},
        {"transmission": 1},
        {"transmission": 0.7, "roughness": 0.6, "clearcoat": 1},
        {"transmission": 1, "thickness": 1},
        {"transmission": 1, "thickness": 1, "ior": 0.75},
    ],
    ids=named,
)
def test_a_white_material_vanishes_in_a_furnace(values, tracer):
    light = seen(ef.Sphere(0.5), tracer, values, size=12, samples=256 if tracer == "path" else 32)
    radii = np.hypot(*np.mgrid[-5.5:6, -5.5:6])
    assert light[radii < 4].mean() == approx(1, abs=0.015)
    assert light[(radii > 4) & (radii < 6)].mean() == approx(1, abs=0.015)


@pytest.mark.parametrize(
    ("values", "least"),
    [
        ({"transmission": 1, "thickness": 1, "roughness": 0.4}, 0.85),
        ({"iridescence": 1, "iridescence_ior": 2}, 0.7),  # the body gets what no channel reflects
    ],
    ids=["frosted", "iridescent"],
)
def test_the_rest_give_no_more_than_they_get(values, least):
    light = seen(ef.Sphere(0.75), "path", values, samples=2048).mean(axis=(0, 1))
    assert light.min() > least and light.max() < 1.005


def test_the_table_of_albedos_is_the_integral_of_ggx():
    cos_i, turn = np.meshgrid((np.arange(400) + 0.5) / 400, np.pi * (np.arange(200) + 0.5) / 200)
    wi = np.stack([*(np.sqrt(1 - cos_i**2) * f(turn) for f in (np.cos, np.sin)), cos_i], -1)
    table = albedo_table(has_anisotropy=False, has_sheen=False).reshape(SIDE, SIDE, 4)
    for row, column in [(10, 23), (12, 9), (18, 4), (23, 16)]:
        alpha, cos_o = (row / (SIDE - 1)) ** 2, (column / (SIDE - 1)) ** 2
        wo = np.array([np.sqrt(1 - cos_o**2), 0, cos_o])
        wm = (wi + wo) / np.linalg.norm(wi + wo, axis=-1, keepdims=True)
        facets = alpha**2 / (np.pi * (wm[..., 2] ** 2 * (alpha**2 - 1) + 1) ** 2)
        lambdas = sum((np.sqrt(1 + alpha**2 * (c**-2 - 1)) - 1) / 2 for c in (cos_o, cos_i))
        lobe = 2 * np.pi * facets / (1 + lambdas) / (4 * cos_o)
        expected = lobe.mean(), (lobe * (1 - wm @ wo) ** 5).mean()
        assert table[row, column, :2] == approx(expected, abs=0.004)


@pytest.mark.parametrize(
    ("values", "turn", "expected"),
    [
        ({"ior": 2.4}, 0, (1.4 / 3.4) ** 2),
        ({"specular_color": 3, "specular": 0.5}, 0, 0.06),
        ({"specular": 0}, 80, 0),
        ({"specular_color": 0}, 80, (1 - np.cos(np.radians(80))) ** 5),
        ({"clearcoat": 1, "metallic": 1, "color": 0.5}, 0, 0.04 + 0.96 * 0.5),
        ({"iridescence": 1, "iridescence_thickness": 0}, 0, 0.04),
    ],
)
def test_a_black_sheet_reflects_as_gltf_says(tracer, values, turn, expected):
    light = seen(ef.Rectangle(20), tracer, {"color": 0} | values, turn=turn)
    assert light.mean() == approx(expected, abs=0.003 + 0.01 * expected)


def airy_color(thickness, film, base, degrees):
    """Linear sRGB, from Fresnel's amplitudes and Wyman, Sloan and Shirley's fit of the eye."""
    wavelength = np.arange(380.0, 780)

    def lobe(peak, below, above):
        return np.exp(-0.5 * ((wavelength - peak) / np.where(wavelength < peak, below, above)) ** 2)

    x = (
        1.056 * lobe(599.8, 37.9, 31)
        + 0.362 * lobe(442, 16, 26.7)
        - 0.065 * lobe(501.1, 20.4, 26.2)
    )
    y = 0.821 * lobe(568.8, 46.9, 40.5) + 0.286 * lobe(530.9, 16.3, 31.1)
    z = 1.217 * lobe(437, 11.8, 36) + 0.681 * lobe(459, 26, 13.8)
    rgb = [
        (3.2405, -1.5371, -0.4985),
        (-0.9693, 1.876, 0.0416),
        (0.0556, -0.204, 1.0572),
    ] @ np.stack([x, y, z])

    indices = np.array([1, film, base])
    cosines = np.sqrt(1 - (np.sin(np.radians(degrees)) / indices) ** 2)
    delay = np.exp(4j * np.pi * film * thickness * cosines[1] / wavelength)
    spectrum = 0
    for admittance in (indices * cosines, indices / cosines):
        top, bottom = -np.diff(admittance) / (admittance[:-1] + admittance[1:])
        spectrum += np.abs((top + bottom * delay) / (1 + top * bottom * delay)) ** 2 / 2
    return (rgb @ spectrum / rgb.sum(axis=1)).clip(0)


@pytest.mark.parametrize(
    ("thickness", "film", "base", "turn"),
    [
        (100, 1.3, 1.5, 0),
        (320, 1.33, 1, 0),
        (400, 2, 1.5, 0),
        (550, 1.8, 1.2, 25),
        (250, 1.5, 3, 0),
    ],
)
def test_a_thin_film_has_the_colour_of_airys_formula(thickness, film, base, turn):
    values = {"color": 0, "iridescence": 1, "ior": base}
    values |= {"iridescence_ior": film, "iridescence_thickness": thickness}
    expected = airy_color(thickness, film, base, turn)
    light = seen(ef.Rectangle(20), "whitted", values, samples=1, turn=turn)
    assert light.mean(axis=(0, 1)) == approx(expected, abs=0.003 + 0.1 * expected.max())


@pytest.mark.parametrize("rotation", [0, 30, 90])
def test_anisotropy_stretches_a_highlight_along_its_direction(tracer, rotation):
    brushed = ef.Pbr(
        1, 1, 0.3, anisotropy=0.6, anisotropy_rotation=ef.Slider("r", 0, min=0, max=90)
    )
    lamp = ef.PointLight((0, 0, 1), falloff=False)
    scene = ef.Scene(ef.Object(ef.Rectangle(2), brushed), lamp, camera=flat_on(1.6))
    light = ef.render(scene, (15, 15), renderer=tracer, samples=4, values={"r": rotation}).linear
    down, right = np.mgrid[-7:8, -7:8]
    # The second moments' angle is twice that of the long axis.
    moments = (light[..., 0] * (right - 1j * down) ** 2 * (np.hypot(down, right) < 7.5)).sum()
    assert np.degrees(np.angle(moments * np.exp(-2j * np.radians(rotation)))) == approx(0, abs=4)
    assert abs(moments) > 5 * light[..., 0].sum()


def test_a_thin_wall_tints_and_a_solid_absorbs_and_bends(tracer):
    def sky(d):  # red tells the direction
        return maths.where(d.z < 0, maths.vec3(1 + d.x, 1, 1), 0)

    def through(shape, turn=0, **values):
        values |= {"transmission": 1, "color": 0.5}
        return seen(shape, tracer, values, turn=turn, sky=sky).mean(axis=(0, 1))

    assert through(ef.Rectangle(20), absorption=3) == approx(0.96 * 0.5, abs=0.005)
    slab = through(ef.Box((20, 20, 0.5)), thickness=9, absorption=2)
    assert slab == approx(0.96**2 * 0.5 * np.exp(-1), abs=0.003)
    # A wedge of 10 degrees turns light by Snell's law at its far face, unless it is hollow.
    rise = 4 * np.tan(np.radians(10))
    corners = [(x, y, z) for y in (-2, 2) for x, z in ((-2, 0), (2, 0), (2, -rise))]
    wedge = ef.Mesh(corners, [(0, 1, 4, 3), (1, 2, 5, 4), (2, 0, 3, 5)])
    bent = np.sin(np.arcsin(1.5 * np.sin(np.radians(10))) - np.radians(10))
    for thickness, expected in [(1, bent), (0, 0)]:
        red, green, _ = through(wedge, thickness=thickness)
        assert red / green - 1 == approx(expected, abs=0.003)


def test_a_pane_lets_lamps_and_the_sky_through_once(tracer):
    pane = ef.Pbr((1, 0.5, 0.25), 0, 0, transmission=1, specular=0)
    roof = ef.Object(ef.Rectangle(2000), pane, position=(0, 1, 0), rotation=(90, 0, 0))
    floor, camera = ef.Object(ef.Plane(), ef.Diffuse(1)), ef.Camera((0, 0.2, 0), (0, 0, 0), 0.5)
    sky = {"background": lambda d: 0.5 + 0 * d} if tracer == "path" else {}
    scene = ef.Scene(floor, roof, ef.SunLight(), camera=camera, **sky)
    light = ef.render(scene, (4, 4), renderer=tracer, samples=256, bounces=1).linear
    expected = np.multiply((1, 0.5, 0.25), 1.5 if sky else 1)
    assert light.mean(axis=(0, 1)) == approx(expected, abs=0.01)


def test_layers_that_are_not_used_are_not_in_the_shader():
    unused = ef.Pbr(
        clearcoat_roughness=0.3, sheen_roughness=0.2, thickness=2, anisotropy_rotation=9
    )
    assert set(unused.parameters()) == {"color", "metallic", "roughness"}


def test_a_block_of_glass_does_not_flicker_on_the_table_that_it_stands_on(tracer):
    table = ef.Object(ef.Box((9, 9, 1)), ef.Unlit(1), position=(0, 0, -0.7))
    glass = ef.Pbr(1, 0, 0, transmission=1, thickness=1)
    block = ef.Object(ef.Box((4, 4, 0.6)), glass, position=(0, 0, 0.1))
    scene = ef.Scene(table, block, camera=flat_on(), background=0, ambient=0)
    light = ef.render(scene, (8, 8), renderer=tracer, samples=1024).linear
    assert light.mean() == approx(0.96 / 1.04, abs=0.005)  # with all the reflections inside
