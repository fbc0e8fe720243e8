"""A stage whose meshes are plain and displaced."""

import os
import tempfile
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
from pxr import Ar, Sdf, Tf, Usd, UsdShade, UsdUtils

from .. import Budget, Context, Counts, Dicing
from ._baked_mesh import BakedMesh
from ._cages import keeps_its_cage
from ._materials import preview_surface
from ._stage import (
    Problem,
    Progress,
    StageMesh,
    StageScene,
    is_deforming,
    open_stage,
    pose_at,
    pose_attributes,
)

FORMATS = (".usd", ".usda", ".usdc", ".usdz")


@dataclass(frozen=True)
class Baked:
    """Instances that share a mesh count once."""

    meshes: int
    triangles: int
    counts: Counts
    problems: list[Problem]


def _add_time_steps(loaded: StageScene, entry: StageMesh) -> list[float]:
    """Returns their times, which are none for a mesh that holds still."""
    prim = loaded.stage.GetPrimAtPath(entry.placements[0].path)
    if not keeps_its_cage(prim):
        loaded._report(prim, f"its topology or UVs change, so it is held at time {loaded.time}")
        return []
    if not is_deforming(prim):
        return []
    times: list[float] = Usd.Attribute.GetUnionedTimeSamples(pose_attributes(prim))
    try:
        points, normals = zip(
            *(pose_at(prim, entry._source, Usd.TimeCode(time)) for time in times), strict=True
        )
        step_normals = None if normals[0] is None else np.stack(normals)
        steps = replace(entry._pose, step_points=np.stack(points), step_normals=step_normals)
        loaded.scene.set_tessellation(entry.tessellation, steps)
    except ValueError:
        loaded._report(prim, f"its samples differ in length, so it is held at time {loaded.time}")
        return []
    return times


class _FlatStage:
    """A copy of a stage in one layer, in which instances' prototypes can be edited."""

    def __init__(self, source: Usd.Stage) -> None:
        self.layer = source.Flatten(addSourceFileComment=False)
        self.stage = Usd.Stage.Open(self.layer)

    def editable_path(self, path: Sdf.Path | str) -> Sdf.Path:
        return self.stage.GetPrimAtPath(path).GetPrimStack()[0].path

    def stop_instancing(self, path: str) -> None:
        for ancestor in Sdf.Path(path).GetPrefixes():
            if (prim := self.stage.GetPrimAtPath(ancestor)).IsInstance():
                prim.SetInstanceable(False)

    def find_targets(self, meshes: list[StageMesh]) -> list[list[Sdf.Path]]:
        """The first displacement of a prototype keeps it. Any others get prims of their own."""
        shared = [self.editable_path(entry.placements[0].path) for entry in meshes]
        taken: set[Sdf.Path] = set()
        targets = []
        for entry, path in zip(meshes, shared, strict=True):
            if path not in taken:
                taken.add(path)
                targets.append([path])
                continue
            own = dict.fromkeys(placement.path for placement in entry.placements)
            for placed in own:
                self.stop_instancing(placed)
            targets.append([Sdf.Path(placed) for placed in own])
        return targets

    def stop_displacing(self, meshes: list[StageMesh]) -> None:
        """A renderer would move the baked surface a second time."""
        materials = {
            path
            for entry in meshes
            for placement in entry.placements
            for path, displaces in zip(placement.materials, entry.displaces, strict=True)
            if displaces
        }
        shaders = (preview_surface(UsdShade.Material.Get(self.stage, path)) for path in materials)
        for path in {self.editable_path(shader.GetPath()) for shader in shaders if shader}:
            displacement = self.stage.GetPrimAtPath(path).GetAttribute("inputs:displacement")
            displacement.Clear()
            displacement.SetConnections([])
            displacement.Set(0.0)


def _relative_to(folder: Path, asset: str) -> str:
    return os.path.join(".", os.path.relpath(asset, folder)) if os.path.isabs(asset) else asset


def _save(layer: Sdf.Layer, draft: Path, output: Path) -> None:
    try:
        if output.suffix == ".usdz":
            inner = str(draft.with_suffix(".usdc"))
            is_saved = layer.Export(inner) and UsdUtils.CreateNewUsdzPackage(inner, str(draft))
        else:
            UsdUtils.ModifyAssetPaths(layer, partial(_relative_to, output.parent))
            is_saved = layer.Export(str(draft))
    except Tf.ErrorException as cause:
        raise OSError(f"{output} cannot be written: {cause.args[0].commentary}") from None
    if not is_saved:
        raise OSError(f"{output} cannot be written")
    with draft.open("rb") as complete:
        os.fsync(complete.fileno())
    draft.replace(output)


def _write_meshes(loaded: StageScene, dicing: Dicing, budget: Budget) -> tuple[Sdf.Layer, Baked]:
    meshes, progress = loaded.meshes, loaded._progress or (lambda *_: None)
    step_times = [_add_time_steps(loaded, entry) for entry in meshes]
    uv_sets = range(max((len(entry._source.uv_sets) for entry in meshes), default=0))
    progress("Dicing", 0, 1)
    loaded.scene.fit_budget(dicing, replace(budget, normals=True, uv_sets=uv_sets, kept=False))
    frame, flat = loaded.scene.tessellate(), _FlatStage(loaded.stage)
    moving, triangles = [], 0
    for done, targets in enumerate(flat.find_targets(meshes)):
        progress("Baking", done, len(meshes))
        source = loaded.stage.GetPrimAtPath(meshes[done].placements[0].path)
        for path in targets:
            target, warn = flat.stage.GetPrimAtPath(path), partial(loaded._report, source)
            baked = BakedMesh(source, target, meshes[done], frame, loaded.time, warn)
            baked.write_fixed_parts()
            triangles += baked.triangle_count
            if step_times[done]:
                moving.append((baked, step_times[done]))
            else:
                baked.write_pose(Usd.TimeCode.Default())
    steps = max(map(len, step_times), default=0)
    for step in range(steps):
        progress("Animating", step, steps)
        frame.fill_step(step)
        for baked, times in moving:
            if step < len(times):
                baked.write_pose(Usd.TimeCode(times[step]))
    flat.stop_displacing(meshes)
    progress("Writing", 0, 1)
    return flat.layer, Baked(len(meshes), triangles, frame.counts, loaded.problems)


def bake(
    stage: Usd.Stage | str | os.PathLike[str],
    output: str | os.PathLike[str],
    dicing: Dicing,
    *,
    budget: Budget | None = None,
    context: Context | None = None,
    time: float | None = None,
    strict: bool = False,
    progress: Progress | None = None,
) -> Baked:
    """Writes a flattened copy of the stage, with its meshes diced as they are at `time`.

    `output` is replaced only by a complete file, and under `strict` only if there is no problem.
    """
    stage, output = open_stage(stage), Path(os.path.realpath(output))
    if output.suffix not in FORMATS:
        raise ValueError(f"{output} must end in one of {', '.join(FORMATS)}")
    read = (Ar.SplitPackageRelativePathOuter(own.realPath)[0] for own in stage.GetUsedLayers())
    if output.exists() and any(os.path.exists(path) and output.samefile(path) for path in read):
        raise ValueError(f"{output} is a layer of the stage, whose cages would be lost")
    os.stat(output.parent)
    with tempfile.TemporaryDirectory(prefix=".clustess-", dir=output.parent) as folder:
        loaded = StageScene(stage, context, time=time, invisible=True, progress=progress)
        layer, baked = _write_meshes(loaded, dicing, budget or Budget())
        if strict and baked.problems:
            raise ValueError("\n".join(map(str, baked.problems)))
        _save(layer, Path(folder, output.name), output)
    return baked
