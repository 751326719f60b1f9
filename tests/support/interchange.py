"""Reading small files of FBX, COLLADA, USD and 3MF, and looking at what they give."""

import zipfile
from io import BytesIO

import numpy as np
from PIL import Image

import enfilade as ef
from enfilade.io.gltf.baking import Baker
from enfilade.scene.nodes import Bounds

RED, GREEN, BLUE, WHITE = (1, 0, 0), (0, 1, 0), (0, 0, 1), (1, 1, 1)


def quarters():
    """A PNG file: red and green above, blue and white below."""
    file, levels = BytesIO(), np.uint8([(RED, GREEN), (BLUE, WHITE)]) * 255
    Image.fromarray(levels.repeat(4, axis=0).repeat(4, axis=1)).save(file, "PNG")
    return file.getvalue()


def archive(path, members, compression=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(path, "w", compression) as file:
        for name, content in members.items():
            file.writestr(name, content)
    return path


def box(model, time=0):
    return np.array(Bounds.around(model.triangles(time)))


def objects(model):
    return [thing for thing, _, _ in model.shapes_at()]


def value_at(model, point, parameter="color"):
    """A parameter of the material, with any vertex colours, at a point on the model's surface."""
    for thing, matrix, values in model.shapes_at():
        mesh = thing.shape.mesh_at(values)
        for face, corners in zip(mesh.faces, mesh.placed(matrix).vertices[mesh.faces], strict=True):
            system, wanted = np.c_[corners, np.ones(3)].T, np.append(point, [1])
            weights = np.linalg.lstsq(system, wanted)[0]
            if weights.min() > -1e-6 and np.allclose(system @ weights, wanted, atol=1e-6):
                rows = {name: [weights @ each[face]] * 3 for name, each in mesh.attributes.items()}
                spot = ef.Mesh(np.eye(3), [(0, 1, 2)], **rows)
                value = thing.material.parameters()[parameter]
                found = Baker(spot, np.eye(4), np.eye(4), {}).at_vertices(value)[0]
                is_painted = parameter == "color" and spot.colors is not None
                return found * spot.colors[0, :3] if is_painted else found
    raise AssertionError(f"{point} is not on the model")
