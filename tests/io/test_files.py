"""No file of the user's is replaced or passed over, and runs do not harm each other."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import numpy as np
import pytest
from PIL import Image

import enfilade as ef
from enfilade import museum
from enfilade.cli.arguments import find, output_for
from enfilade.collection.titles import title_of
from tests.support.samples import command, exhibits, model, photo, placards, write

BALL = ef.Scene(ef.Object(ef.Sphere(), ef.Unlit(0.5)), background=0)
SHORT = {"size": (8, 8), "seconds": 0.1, "fps": 20, "samples": 1}


def names(folder):
    return sorted(path.name for path in folder.iterdir())


@contextmanager
def another_run(folder, name):
    """A process that is half-way through writing a file. It is killed when the block ends."""
    code = f"""if True:
        import pathlib, sys
        from enfilade.files import replacing
        with replacing(pathlib.Path({name!r})) as draft:
            draft.write_text("half")
            print(flush=True)
            sys.stdin.read()"""
    pipes = dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-c", code], cwd=folder, **pipes) as process:
        process.stdout.readline()
        try:
            yield
        finally:
            process.kill()


@pytest.mark.parametrize("name", ["gallery", "Gallery", "teapot"])
def test_what_is_on_the_disk_comes_before_a_built_in_scene(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    assert find(name.lower()) is museum.scene(name.lower())
    (tmp_path / name).mkdir()
    assert find(name.lower()).samefile(name)
    (tmp_path / "museum").mkdir()
    assert find(None) is museum.scene("museum")


@pytest.mark.parametrize("through", ["model", "folder", "texture", "panorama", "pillow", "link"])
def test_no_output_replaces_an_input(tmp_path, through):
    skin = photo(tmp_path / "skin.gif" if through == "texture" else tmp_path / "skin.png")
    before, target = skin.read_bytes(), skin
    program = f"import enfilade as ef, PIL.Image\nPIL.Image.open({str(skin)!r}).close()\n"
    if through == "link":
        (target := tmp_path / "other.png").symlink_to(skin)
    scene = {
        "folder": lambda: ef.open_scene(tmp_path),
        "texture": lambda: ef.Object(ef.Box(), ef.Phong(lambda s: ef.Texture(skin).sample(s.uv))),
        "panorama": lambda: ef.Scene(ef.Object(ef.Box()), background=ef.Environment(skin)),
        "pillow": lambda: ef.open_scene(write(tmp_path / "a.py", program + "scene = ef.Scene()")),
    }.get(through, lambda: ef.load(model(tmp_path / "a.obj", skin.name)))()
    with pytest.raises(ef.FileError, match=rf"{target.name}.*scene's own files"):
        if through == "texture":
            ef.film(scene, target, **SHORT)
        elif through == "model":
            ef.render(scene, (4, 4), samples=1).save(target)
        else:
            ef.Picture.check_path(target, scene=scene)
    assert skin.read_bytes() == before


def test_nor_a_map_that_we_have_no_use_for(tmp_path):
    path = model(tmp_path / "a.obj")
    write(tmp_path / "a.mtl", f"newmtl a\nmap_Ka {photo(tmp_path / 'a.png').name}")
    with pytest.raises(ef.FileError, match="own files"):
        ef.Picture.check_path(tmp_path / "a.png", scene=ef.load(path))


def test_the_command_refuses_before_it_renders(tmp_path):
    model(tmp_path / "a.obj", photo(tmp_path / "a.png").name)
    done = command(tmp_path, "render", "a.obj", "-o", "a.png", "--samples", 65536)
    assert done.returncode == 1 and "a.png" in done.stderr


def test_a_cover_replaces_only_the_same_films_cover(tmp_path):
    own = photo(tmp_path / "trip-cover.jpg").read_bytes()
    covers = [
        ef.film(BALL, tmp_path / name, **SHORT).cover.name
        for name in ("trip.mp4", "trip.mp4", "trip.gif")
    ]
    assert covers == ["trip-cover-2.jpg", "trip-cover-2.jpg", "trip-cover-3.jpg"]
    assert (tmp_path / "trip-cover.jpg").read_bytes() == own
    with Image.open(tmp_path / covers[0]) as image:
        image.rotate(90).save(tmp_path / covers[0])  # once it is edited, it is the user's
    assert ef.film(BALL, tmp_path / "trip.mp4", **SHORT).cover.name == "trip-cover-4.jpg"


@pytest.mark.parametrize("suffix", [".png", ".exr"])
def test_frames_replace_only_the_same_films_frames(tmp_path, suffix):
    for _ in range(2):
        assert ef.film(BALL, tmp_path / f"IMG{suffix}", **SHORT).frames == 2
    own = write(tmp_path / f"IMG-0001{suffix}", "mine")
    with pytest.raises(ef.FileError, match=f"{own.name}.*not a frame"):
        ef.film(BALL, tmp_path / f"IMG{suffix}", **SHORT)
    assert own.read_text() == "mine" and len(names(tmp_path)) == 2


def test_our_own_outputs_are_not_hung_unless_they_were_made_to_be(tmp_path):
    photo(tmp_path / "harbour.png")
    view = ef.render(ef.open_scene(model(tmp_path / "a.obj")), (4, 4), samples=1)
    for suffix in (".png", ".jpg", ".webp"):
        view.save(tmp_path / f"view{suffix}")
    view.save(tmp_path / "poster.png", exhibit=True)
    art = ef.render(BALL, (4, 4))
    art.save(tmp_path / "art.png")
    art.save(tmp_path / "test.ppm", exhibit=False)
    assert ef.compare(art, tmp_path / "test.ppm").worst == 0
    ef.film(BALL, tmp_path / "loop.gif", **SHORT)
    ef.film(BALL, tmp_path / "frame.png", **SHORT)
    with Image.open(tmp_path / "loop.gif") as loop:
        assert loop.n_frames == 2
    assert command(tmp_path, "render", "spheres", "--size", "8x8").returncode == 0
    write(tmp_path / "museum.toml", "order = ['view.jpg']")
    with pytest.warns(ef.ModelWarning, match="spheres.png.*Enfilade made it"):
        assert exhibits(tmp_path) == {"harbour.png", "a.obj", "art.png", "poster.png", "view.jpg"}


def test_no_photograph_is_left_out_because_of_its_name(tmp_path):
    model(tmp_path / "chair.obj", photo(tmp_path / "wood.png").name)
    files = ["the new normal.jpg", "chair_normal.jpg", "textures/bark.jpg", "forest/wood.png"]
    files += ["a.unfinished/b.jpg", "web.jfif", "scan", "Lisbon 2024.05", "trailing.jpg "]
    for name in files:
        photo(tmp_path / name, format="JPEG")
    assert exhibits(tmp_path) == {"chair.obj", *(n.rpartition("/")[2].strip() for n in files)}
    assert "Lisbon 2024.05" in {card.title for card in placards(ef.open_scene(tmp_path))}


@pytest.mark.parametrize(
    "name",
    [
        ".thumb.jpg",
        "a.jpg.bak",
        "a.bak",
        "clip.THM",
        "scan.pdf",
        "raw.CR3",
        "linked",
        "nowhere.png",
    ],
)
def test_what_is_left_out_is_named(tmp_path, name):
    work = photo(tmp_path / "work/a.jpg").parent
    if name in ("linked", "nowhere.png"):
        (work / name).symlink_to(tmp_path if name == "linked" else "gone")
    else:
        photo(work / name, format="JPEG")
    write(work / "._a.jpg", "attributes")
    photo(work / "$RECYCLE.BIN/deleted.jpg")
    with pytest.warns(ef.ModelWarning, match=f"Left out: .*{name}") as caught:
        assert exhibits(work) == {"a.jpg"}
    assert len(caught) == 1


@pytest.mark.parametrize(
    ("name", "title"),
    [
        ("old_town-2", "Old town 2"),
        ("01-intro", "01 intro"),
        ("WaterBottle", "Water Bottle"),
        ("e\u0301te\u0301_a\u0300_Ni\u0302mes", "Été à Nîmes"),
        ("at_-5°C", "At -5°C"),
        *((name, name) for name in ("iPhone", "McQueen", "COVID-19", "2024-05-01", "1914-18", "π")),
        *(
            (name, name)
            for name in (
                "Stratford-upon-Avon",
                "μm",
                "Saint-Étienne",
                "A well-made DSLR",
                "pH 7.4",
                "3d",
                "x2",
            )
        ),
    ],
)
def test_a_label_keeps_its_accents_capitals_and_numbers(name, title):
    assert title_of(name) == title


@pytest.mark.slow
def test_a_name_in_use_is_refused_or_passed_and_a_killed_runs_draft_is_cleared(
    tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    with another_run(tmp_path, "ball.mp4"):
        with pytest.raises(ef.FileError, match="another run"):
            ef.film(BALL, "ball.mp4", **SHORT)
        with output_for("ball", None, ".mp4") as path:
            assert path.name == "ball-2.mp4"
        assert [path.read_text() for path in tmp_path.glob("*.draft")] == ["half"]
    assert len(names(tmp_path)) == 2
    assert command(tmp_path, "copy", "cube").returncode == 0
    assert names(tmp_path) == ["my_cube.py"]


def test_saves_to_one_name_at_once_leave_one_whole_picture(tmp_path):
    pictures = [ef.Picture(np.full((64, 64, 3), 20 * n, np.uint8)) for n in range(8)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda picture: picture.save(tmp_path / "a.png"), pictures))
    assert names(tmp_path) == ["a.png"]
    assert min(ef.compare(each, tmp_path / "a.png").worst for each in pictures) == 0


def test_a_name_that_no_font_can_draw_costs_one_warning_and_no_photograph(tmp_path):
    files = {f"{number}\U0010fff0.png" for number in range(3)}  # a letter for private use
    for name in files:
        photo(tmp_path / "\U0010fff1" / name)
    with pytest.warns(ef.ModelWarning, match="No font") as caught:
        assert {name[0] for name in exhibits(tmp_path)} == {"0", "1", "2"}
    assert len(caught) == 1
