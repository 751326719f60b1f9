"""Reading Pixar's Universal Scene Description, with its own library: a stage in, plain data out.

A stage is a tree of *prims*. Each that can be seen becomes a node, and a mesh's *primvars* become
the attributes of its corners. Whatever moves is sampled through the stage's time, as one clip.
USD's matrices act on row vectors, so each is transposed.
"""

import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from pxr import Tf, Usd, UsdGeom, UsdLux, UsdShade, UsdSkel, Work

from enfilade.arrays import Array
from enfilade.io.interchange.description import (
    MAX_OBJECTS,
    CameraData,
    ClipData,
    Keys,
    MeshData,
    ModelData,
    MorphData,
    NodeData,
    ObjectData,
    SkinData,
    frame_times,
    pose_keys,
    upright_in_metres,
)
from enfilade.io.interchange.usd_layers import open_stage
from enfilade.io.interchange.usd_materials import Materials
from enfilade.io.interchange.usd_meshes import SOLIDS, mesh_of, solid_of
from enfilade.paths import real

_WITH_INSTANCES = Usd.TraverseInstanceProxies()
_BINDINGS = (
    "skel:skeleton",
    "skel:animationSource",
    "skel:blendShapes",
    "primvars:skel:jointIndices",
)


def describe(path: Path, package: Path | None) -> ModelData:
    """`package` is the folder that a USDZ file was unpacked into, if `path` came from one."""
    data, folder = ModelData(up="y"), real(package or path.parent)
    Work.SetConcurrencyLimit(1)  # idle threads would spend the process's allowance of time
    try:
        stage, files = open_stage(real(path.parent) / path.name, folder, data.lacks)
        # The stage's own accessor refuses the single-precision number that old exporters wrote.
        root = stage.GetRootLayer().pseudoRoot
        metres = root.GetInfo("metersPerUnit") if root.HasInfo("metersPerUnit") else 1
        data.nodes[0].matrix = upright_in_metres(UsdGeom.GetStageUpAxis(stage), metres)
        data.files = [] if package else files
        _declare_bindings(stage)
        _Reader(stage, data, package and folder).read()
    except Tf.ErrorException as error:
        reason = " ".join(error.args[0].commentary.split())
        if place := re.search(r"([^/\\]*):(\d+):\d+: (Expected .{1,40})?", reason):
            reason = f"{place[1] or path.name}, line {place[2]}. {place[3] or ''}".strip(" .")
        raise ValueError(f"it is not USD, or is damaged ({reason[-200:]})") from None
    return data


def _declare_bindings(stage: Any) -> None:
    """Older exporters bind skeletons without naming the schema, which the library insists on."""
    stage.SetEditTarget(stage.GetSessionLayer())
    for prim in [each for each in stage.Traverse() if any(map(each.HasProperty, _BINDINGS))]:
        UsdSkel.BindingAPI.Apply(prim)


class _Reader:
    def __init__(self, stage: Any, data: ModelData, package: Path | None) -> None:
        self._stage, self._data = stage, data
        has_range = stage.HasAuthoredTimeCodeRange()
        self._start = (
            Usd.TimeCode(stage.GetStartTimeCode()) if has_range else Usd.TimeCode.EarliestTime()
        )
        self._materials = Materials(data, package, self._start)
        self._meshes: dict[Any, MeshData] = {}
        self._skeletons, self._joints = UsdSkel.Cache(), dict[Any, list[int]]()
        self._node_of: dict[Any, int] = {}
        self._skinned: list[tuple[Any, int]] = []
        # What moves: the time codes of its samples, and a function that adds its keys to the clip.
        self._moving: list[tuple[list[float], Callable[[Array, Array], None]]] = []
        self._channels: dict[int, dict[str, Keys]] = {}

    def read(self) -> None:
        for prim in self._stage.GetPseudoRoot().GetFilteredChildren(_WITH_INSTANCES):
            self._visit(prim, 0)
        for prim, node in self._skinned:
            self._bind(prim, node)
        stage, codes = self._stage, [code for samples, _ in self._moving for code in samples]
        if codes and stage.HasAuthoredTimeCodeRange():
            codes = [stage.GetStartTimeCode(), stage.GetEndTimeCode()]
        if codes and (rate := stage.GetTimeCodesPerSecond()) > 0 and max(codes) > min(codes):
            times = frame_times(0, (max(codes) - min(codes)) / rate)
            for _, add_keys in self._moving:
                add_keys(times, min(codes) + times * rate)
            self._data.clips.append(ClipData("", self._channels))

    def _visit(self, prim: Any, parent: int | None) -> int | None:
        """Make a node of a prim and of all below it, unless it is not seen."""
        if prim.IsA(UsdShade.NodeGraph) or prim.IsA(UsdGeom.Subset) or not self._is_seen(prim):
            return None
        index = self._add_node(prim, parent)
        node = self._data.nodes[index]
        if prim.IsA(UsdGeom.PointInstancer):
            self._scatter(UsdGeom.PointInstancer(prim), index)
            return index
        if prim.IsA(UsdSkel.Root):
            self._skeletons.Populate(UsdSkel.Root(prim), _WITH_INSTANCES)
        elif prim.IsA(UsdGeom.Mesh) or prim.GetTypeName() in SOLIDS:
            node.objects.append(self._object(prim))
            self._skinned += [(prim, index)] if self._skeletons.GetSkinningQuery(prim) else []
        elif prim.IsA(UsdGeom.Camera):
            node.camera = _camera(UsdGeom.Camera(prim).GetCamera(self._start))
        elif prim.HasAPI(UsdLux.LightAPI):
            self._data.lacks.append("its lamps are left out")
        elif prim.IsA(UsdGeom.Gprim):
            self._data.lacks.append(f"its {prim.GetTypeName()} are not drawn")
        for child in prim.GetFilteredChildren(_WITH_INSTANCES):
            self._visit(child, index)
        return index

    def _add_node(self, prim: Any, parent: int | None) -> int:
        if len(self._data.nodes) > 2 * MAX_OBJECTS:
            raise ValueError(f"a model can place {MAX_OBJECTS:,} objects, and this places more")
        placed = UsdGeom.Xformable(prim)
        parent = 0 if placed and placed.GetResetXformStack() and parent is not None else parent
        index = self._node_of[prim.GetPath()] = self._data.add(NodeData(prim.GetName()), parent)
        if placed:
            self._place(placed, index)
        return index

    def _node_even_if_hidden(self, prim: Any) -> int:
        """A skeleton is often hidden, and still moves its skins."""
        if prim.IsPseudoRoot():
            return 0
        known = self._node_of.get(prim.GetPath())
        return known or self._add_node(prim, self._node_even_if_hidden(prim.GetParent()))

    def _is_seen(self, prim: Any) -> bool:
        if not (image := UsdGeom.Imageable(prim)):
            return True
        if image.GetVisibilityAttr().ValueMightBeTimeVarying():
            self._data.lacks.append("what appears or vanishes is as at the start")
        is_helper = image.GetPurposeAttr().Get() in ("guide", "proxy")
        return not is_helper and image.GetVisibilityAttr().Get(self._start) != "invisible"

    def _place(self, placed: Any, index: int) -> None:
        def add_keys(times: Array, codes: Array) -> None:
            matrices = _matrices([placed.GetLocalTransformation(code) for code in codes.tolist()])
            self._channels.setdefault(index, {}).update(pose_keys(times, matrices))

        self._data.nodes[index].matrix = _matrices([placed.GetLocalTransformation(self._start)])[0]
        if placed.TransformMightBeTimeVarying():
            self._moving.append((placed.GetTimeSamples(), add_keys))

    def _scatter(self, instancer: Any, index: int) -> None:
        """A point instancer places one of its *prototypes* at each of many points."""
        which = instancer.GetProtoIndicesAttr().Get(self._start) or []
        if len(which) > MAX_OBJECTS:
            raise ValueError(f"a model can place {MAX_OBJECTS:,} objects, and this places more")
        if instancer.GetPositionsAttr().ValueMightBeTimeVarying():
            self._data.lacks.append("its point instances keep still")
        nodes = []
        for path in instancer.GetPrototypesRel().GetForwardedTargets():
            prim = self._stage.GetPrimAtPath(path)
            nodes.append(self._node_of.get(path) or (self._visit(prim, None) if prim else None))
        matrices = instancer.ComputeInstanceTransformsAtTime(
            self._start, self._start, instancer.ExcludeProtoXform, instancer.IgnoreMask
        )
        shown = instancer.ComputeMaskAtTime(self._start) or [True] * len(which)
        for number, matrix, is_shown in zip(which, _matrices(matrices), shown, strict=False):
            if is_shown and (prototype := nodes[number]):
                self._data.add(NodeData(matrix=matrix, children=[prototype]), index)

    def _object(self, prim: Any) -> ObjectData:
        key = (prim.GetPrimInPrototype() if prim.IsInstanceProxy() else prim).GetPath()
        subsets = UsdShade.MaterialBindingAPI(prim).GetMaterialBindSubsets()
        if key not in self._meshes:
            try:
                is_mesh = prim.IsA(UsdGeom.Mesh)
                made = (
                    mesh_of(prim, subsets, self._start) if is_mesh else solid_of(prim, self._start)
                )
            except (ValueError, IndexError) as error:
                raise ValueError(f"in {prim.GetPath()}, {error}") from None
            if is_mesh and UsdGeom.Mesh(prim).GetPointsAttr().ValueMightBeTimeVarying():
                self._data.lacks.append("the animation of its points is left out")
            self._meshes[key] = made
        owners = [prim, *(subset.GetPrim() for subset in subsets)]
        return ObjectData(self._meshes[key], tuple(map(self._materials.bound_to, owners)))

    def _bind(self, prim: Any, index: int) -> None:
        """Give a mesh its skin and its blend shapes."""
        binding, query = UsdSkel.BindingAPI(prim), self._skeletons.GetSkinningQuery(prim)
        skeleton = binding.GetInheritedSkeleton()
        if not skeleton:
            return
        (use,), posed = self._data.nodes[index].objects, self._skeletons.GetSkelQuery(skeleton)
        mesh, count = replace(use.mesh, morphs=[]), len(use.mesh.positions.values)
        self._data.nodes[index].objects = [use._replace(mesh=mesh)]
        if query.HasJointInfluences() and (found := query.ComputeVaryingJointInfluences(count)):
            names = list(posed.GetJointOrder())
            order = [names.index(name) for name in query.GetJointOrder() or names]
            binds = _matrices(skeleton.GetBindTransformsAttr().Get())[order]
            joints, (joint, weight) = self._joints_of(posed), map(np.array, found)
            mesh.skin = SkinData(
                [joints[number] for number in order],
                np.linalg.pinv(binds) @ _matrices([query.GetGeomBindTransform()]),
                np.arange(count).repeat(query.GetNumInfluencesPerComponent()),
                joint,
                weight,
            )
        if query.HasBlendShapes():
            self._morph(mesh, binding, posed.GetAnimQuery(), index)

    def _joints_of(self, posed: Any) -> list[int]:
        """A node for each joint of a skeleton, in which parents come first."""
        path = posed.GetPrim().GetPath()
        if path in self._joints:
            return self._joints[path]
        joints = self._joints[path] = []
        rest = _matrices(posed.ComputeJointLocalTransforms(self._start) or [])
        parents = posed.GetTopology().GetParentIndices()
        for name, parent, matrix in zip(posed.GetJointOrder(), parents, rest, strict=True):
            above = joints[parent] if parent >= 0 else self._node_even_if_hidden(posed.GetPrim())
            joints.append(self._data.add(NodeData(name.rpartition("/")[2], matrix), above))

        def add_keys(times: Array, codes: Array) -> None:
            poses = [_matrices(posed.ComputeJointLocalTransforms(code)) for code in codes.tolist()]
            for joint, matrices in zip(joints, np.swapaxes(poses, 0, 1), strict=True):
                self._channels[joint] = pose_keys(times, matrices)

        if (motion := posed.GetAnimQuery()) and motion.JointTransformsMightBeTimeVarying():
            self._moving.append((motion.GetJointTransformTimeSamples(), add_keys))
        return joints

    def _morph(self, mesh: MeshData, binding: Any, motion: Any, index: int) -> None:
        names = binding.GetBlendShapesAttr().Get()

        def weights(code: Any) -> list[float]:
            order = motion.GetBlendShapeOrder() if motion else []
            given = (motion.ComputeBlendShapeWeights(code) or []) if motion else []
            by_name = dict(zip(order, given, strict=False))
            return [by_name.get(name, 0.0) for name in names]

        def add_keys(times: Array, codes: Array) -> None:
            keys = Keys(times, np.array([weights(code) for code in codes.tolist()]))
            self._channels.setdefault(index, {})["weights"] = keys

        targets = binding.GetBlendShapeTargetsRel().GetTargets()
        for path, weight in zip(targets, weights(self._start), strict=True):
            shape, offsets = (
                UsdSkel.BlendShape.Get(self._stage, path),
                np.zeros_like(mesh.positions.values),
            )
            if shape and (given := shape.GetOffsetsAttr().Get()):
                offsets[np.array(shape.GetPointIndicesAttr().Get() or range(len(given)))] = given
            mesh.morphs.append(MorphData(offsets, weight))
        if motion and motion.BlendShapeWeightsMightBeTimeVarying():
            self._moving.append((motion.GetBlendShapeWeightTimeSamples(), add_keys))


def _matrices(given: Any) -> Array:
    return np.array(given, float).reshape(-1, 4, 4).swapaxes(1, 2)


def _camera(camera: Any) -> CameraData:
    if camera.projection == camera.Orthographic:
        return CameraData(None, camera.verticalAperture * camera.APERTURE_UNIT)
    return CameraData(camera.GetFieldOfView(camera.FOVVertical))
