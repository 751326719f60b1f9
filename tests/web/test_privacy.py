"""A page holds nothing that its owner hid, or did not offer."""

import numpy as np
import pytest

import enfilade as ef
from enfilade.scene.origins import origin_of
from tests.support.samples import command, exhibits, model, photo, write

HIDE = '[exhibits."{}"]\nhidden = true\n'.format
PROGRAM = "import enfilade as ef\nscene = ef.Object(ef.Box(), ef.Unlit(ef.Texture({!r})))".format


@pytest.fixture
def work(tmp_path):
    return photo(tmp_path / "work/harbour.png").parent


@pytest.fixture
def publish(tmp_path, monkeypatch):
    """Without drawing the page, which is slow and is tested elsewhere."""
    monkeypatch.setattr(
        "enfilade.web.page.page_text", lambda opened, _: [str(origin_of(opened.scene).files)]
    )
    page = tmp_path / "page.html"
    return lambda scene, **options: (ef.publish(scene, page, **options), page.read_text())[1]


@pytest.mark.parametrize("name", ["a.obj", "a.glb", "a.ply", "drafts/a.obj", ".drafts/a.glb"])
@pytest.mark.parametrize("is_broken", [False, True])
def test_a_hidden_models_texture_goes_with_it(work, name, is_broken):
    photo(work / "client's lögo.png")
    path = model(work / name, "../" * name.count("/") + "Client's LÖGO.png")
    if is_broken:
        path.write_bytes(path.read_bytes()[:-9])
    write(work / "museum.toml", HIDE(name.partition("/")[0]))
    assert exhibits(work) == {"harbour.png"}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.py", PROGRAM("maps/my logo.png") + "\n1 / 0"),
        ("a.dae", "<image><init_from>maps/my%20logo.png</init_from></image>"),
        ("a.fbx", b"RelativeFilenameS\x10\0\0\0maps\\my logo.png\x07\0"),
    ],
)
def test_so_do_those_of_a_hidden_file_that_we_do_not_load(work, name, content):
    photo(work / "maps/my logo.png")
    write(work / name, content)
    write(work / "museum.toml", HIDE(name))
    assert exhibits(work) == {"harbour.png"}


def test_so_do_the_originals_of_its_packed_textures_and_its_spare_maps(work):
    model(work / "a.glb", photo(work / "logo.png", "blue").read_bytes())
    photo(work / "a_normal.png")
    write(work / "museum.toml", HIDE("a.glb"))
    with pytest.warns(ef.ModelWarning, match="a_normal.png, logo.png"):
        assert exhibits(work) == {"harbour.png"}


@pytest.mark.parametrize("hidden", ["secret", "secret/face.png"])
@pytest.mark.parametrize("user", ["a.obj", "a.glb", "a.py", "pillow.py", "link.png"])
def test_what_is_hidden_is_not_shown_by_way_of_another_exhibit(work, user, hidden, recwarn):
    face = photo(work / "secret/face.png")
    if user == "a.py":
        write(work / user, PROGRAM("secret/face.png"))
    elif user == "pillow.py":
        program = PROGRAM(str(face)).replace("Texture(", "Texture(PIL.Image.open(")
        write(work / user, f"import PIL.Image\n{program})")
    elif user == "link.png":
        (work / user).symlink_to(face)
    else:
        model(work / user, "secret/face.png")
    write(work / "museum.toml", f"order = ['{user}']\n{HIDE(hidden)}")
    rooms = ef.open_scene(work).rooms
    assert not [room for room in rooms if face in origin_of(room).files]
    assert user == "link.png" or "hidden by museum.toml" in str(
        recwarn.pop(ef.ModelWarning).message
    )


@pytest.mark.parametrize(
    ("place", "key"),
    [
        ("work/family/museum.toml", "passport.png"),
        ("work/family/Museum.TOML", "Passport.PNG"),
        ("museum.toml", "work/family/passport.png"),
        ("MUSEUM.TOML", "work/family"),
        ("gallery.toml", "work/family"),
        ("museum.toml", "family/passport.png"),  # beside the folder, and not in it
        ("work/.config/museum.toml", "family/passport.png"),
    ],
)
def test_a_manifest_elsewhere_is_obeyed(work, place, key):
    photo(work / "family/passport.png")
    write(work.parent / place, HIDE(key))
    assert exhibits(work) == {"harbour.png"}


def test_a_subfolders_manifest_labels_its_room_but_runs_no_program(work):
    photo(work / "family/a.png")
    write(work / "family/museum.toml", "title = 'Kin'\nwalls = 'blue'")
    write(work / "museum.toml", "[rooms.family]\nwalls = 'red'")
    room = ef.open_scene(work).rooms[1]
    assert (room.name, room.walls) == ("Kin", (1, 0, 0))
    write(work / "family/trap.py", "raise SystemError")
    write(work / "family/museum.toml", "order = ['trap.py']")
    with pytest.raises(ef.FileError, match=r"trap\.py.*runs only if"):
        ef.open_scene(work)


def test_a_hidden_room_is_not_shown_by_itself(work):
    write(work.parent / "museum.toml", HIDE("work"))
    with pytest.raises(ef.FileError, match="hides"):
        ef.open_scene(work)


@pytest.mark.parametrize(
    "name",
    [
        *("museum.toml.txt", "museum.txt", "museum.tml", "musuem.toml", "Museum (1).toml"),
        *(".museum.toml", "gallery.toml", "museum", "museum.toml ", "sub/settings.ini"),
        *("_museum.toml", "museum.md", "museum.otml", "museum.bak", "gallery.rtf"),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_misnamed_manifest_stops_the_command(work, name, encoding):
    write(work / name, HIDE("harbour.png").encode(encoding))
    with pytest.raises(ef.FileError, match=r"only museum\.toml is read") as caught:
        ef.open_scene(work)
    assert str(work / name) in str(caught.value)


def test_other_text_and_an_editors_backup_do_not(work):
    write(work / "museum.toml", "title = 'A'")
    write(work / "museum.toml~", "title = 'B'")
    write(work / "museum.txt", "Our day at the museum: the title of the show was hidden.")
    write(work / "README.txt", f"To hide one, write:\n{HIDE('x.png')}[Room. 3] is closed.")
    write(work / "museum visit.txt", "Hidden: a lovely cafe")
    write(work.parent / "museum.toml", "[database]\nport = 1")
    write(work / "pyproject.toml", "[tool.x]\nhidden = true")
    write(work / "museum.html", "<script>panel.hidden = true</script>")
    assert exhibits(work) == {"harbour.png"}


@pytest.mark.parametrize(
    ("entry", "words"),
    [
        ("[rooms.'harbour.png']\nwalls = 'red'", "`walls`, which a picture"),
        ("[exhibits.'harbour.png']\nup = 'z'", "`up`, which a picture"),
        ("[exhibits.sub]\nturn = 90", "`turn`, which a folder"),
        ("[exhibits.'notes.txt']\ntitle = 'A'", "not a model, a picture"),
        ("[exhibits.'room.py']\nturn = 90", "`turn`, which a scene behind a door"),
        ("[exhibits.'sub/*']\nhidden = true", "not there"),
    ],
)
def test_an_entry_that_cannot_be_obeyed_stops_the_command(work, entry, words):
    photo(work / "sub/a.png")
    write(work / "notes.txt", "")
    write(work / "room.py", "import enfilade as ef\nscene = ef.Room()")
    write(work / "museum.toml", entry)
    with pytest.raises(ef.FileError, match=f"museum.toml.*{words}"):
        ef.open_scene(work)


def test_an_entry_in_the_wrong_table_is_obeyed(work):
    photo(work / "sub/a.png"), photo(work / "b.png"), model(work / "c.obj")
    entries = "[exhibits.sub]\ntitle = 'Attic'\n[rooms.'b.png']\nhidden = true\n"
    write(work / "museum.toml", entries + "[exhibits.'b.png']\n[exhibits.'c.obj']\nroom = true")
    assert [room.name for room in ef.open_scene(work).rooms] == ["Work", "C", "Attic"]
    assert exhibits(work) == {"harbour.png", "a.png"}


@pytest.mark.parametrize("suffix", [".obj", ".glb", ".ply"])
@pytest.mark.parametrize("way", ["dots", "absolute", "link", "linked folder"])
@pytest.mark.filterwarnings("ignore:Left out.*link to a folder")
def test_an_image_outside_is_published_only_if_allowed(work, publish, suffix, way):
    secret = photo(work.parent / "private/face.png")
    name = {"dots": "../private/face.png", "absolute": secret}.get(way, "maps/face.png")
    if way == "link":
        (work / "maps").mkdir()
        (work / name).symlink_to(secret)
    elif way == "linked folder":
        (work / "maps").symlink_to(secret.parent)
    path = model(work / f"a{suffix}", name)
    program = write(work / "a.py", f"import enfilade as ef\nscene = ef.load({path.name!r})")
    taken_out = ef.Object(ef.Box(), next(ef.load(path).shapes_at())[0].material)
    for subject in (work, path, program, ef.studio(ef.load(path)), taken_out):
        with pytest.raises(ef.FileError, match=rf"a\{suffix} uses .*face\.png.*--allow"):
            publish(subject)
        assert "face.png" in publish(subject, allow=secret.parent)


def test_an_image_inside_the_folder_or_named_by_the_user_needs_no_leave(work, publish):
    outside, inside = photo(work.parent / "a.png"), photo(work / "maps/b.png")
    path = model(work / "models/a.obj", "../maps/b.png")
    assert inside.name in publish(work)
    assert outside.name in publish(ef.Object(ef.Box(), ef.Unlit(ef.Texture(outside))))
    with pytest.raises(ef.FileError, match="outside"):
        publish(path)


@pytest.mark.slow
def test_the_command_says_how_to_allow_a_linked_picture(work):
    (work / "cat.png").symlink_to(secret := photo(work.parent / "private/face.png"))
    refused = command(work.parent, "publish", "work")
    assert refused.returncode == 1 and f'--allow "{secret.parent}"' in refused.stderr
    assert sorted(path.name for path in work.parent.iterdir()) == ["private", "work"]
    assert command(work.parent, "publish", "work", "--allow", "private").returncode == 0
    assert "cat.png" in (work.parent / "work.html").read_text("utf-8")


def test_vertices_that_no_face_uses_are_not_published(tmp_path):
    cropped = np.random.default_rng(0).random((20_000, 3))
    for name, more in (("a", cropped[:0]), ("b", cropped)):
        mesh = ef.Mesh(np.vstack([np.eye(3), more]), [(0, 1, 2)])
        ef.publish(ef.Object(mesh), tmp_path / f"{name}.html")
    assert (tmp_path / "a.html").read_bytes() == (tmp_path / "b.html").read_bytes()


def test_a_hidden_models_texture_is_not_hung_in_its_own_folder_or_another(work):
    photo(work / "maps/logo.png"), photo(work / "maps/b.png")
    write(work / "museum.toml", HIDE("models/a.obj"))
    model(work / "models/a.obj", "../maps/logo.png")
    assert exhibits(work / "maps") == {"b.png"}
    model(work / "models/a.obj", r"C:\Users\me\logo.png")
    with pytest.warns(ef.ModelWarning, match="logo.png"):
        assert exhibits(work) == {"harbour.png", "b.png"}


def test_to_hide_a_link_hides_what_it_leads_to(work):
    (work / "family").symlink_to(photo(work / "real/passport.png").parent)
    write(work / "museum.toml", HIDE("family"))
    assert exhibits(work) == {"harbour.png"}


@pytest.mark.parametrize("hidden", ["a.obj", "harbour.png"])
def test_a_single_file_is_not_published_with_what_is_hidden_beside_it(work, publish, hidden):
    path = model(work / "a.obj", "harbour.png")
    write(work / "museum.toml", f"exhibits.'{hidden}' = {{hidden = true}}")
    with pytest.raises(ef.FileError, match=f"hides .*{hidden}.*--allow"):
        publish(path)
    assert hidden in publish(path, allow=[work / hidden])
