"""From a cage to a plain mesh in one call."""

import warnings

from . import _checks
from ._context import Context
from ._displacement import Displacement
from ._frame import PlainMesh
from ._mesh import Cage, Mesh
from ._scene import Scene
from ._settings import Budget, Dicing


def dice(
    cage: Cage,
    dicing: Dicing,
    *,
    displacement: Displacement | None = None,
    budget: Budget | None = None,
    context: Context | None = None,
) -> PlainMesh:
    """Dices one cage once. Without a budget, the mesh has normals and all the cage's UV sets.

    The displacement is for every face, and its map's context is the default one. An untidy cage, or
    a budget that lowers the rates, gives a UserWarning.
    """
    if displacement is not None:
        context = (
            context or _checks.instance("displacement", displacement, Displacement).map.context
        )
    scene = Scene(context or Context())
    mesh = Mesh(scene.context, cage)
    for warning in mesh.warnings:
        warnings.warn(warning.message, stacklevel=2)
    scene.add_instance(scene.add_tessellation(mesh))
    materials = [0] if cage.face_materials is None else cage.face_materials
    for material in set(_checks.numbers("face_materials", materials, None).tolist()):
        scene.set_displacement(material, displacement)
    scene.fit_budget(dicing, budget or Budget(normals=True, uv_sets=range(len(cage.uv_sets))))
    frame = scene.tessellate()
    if frame.counts.rate_scale < 1:
        scale = frame.counts.rate_scale
        warnings.warn(f"the budget scaled the rates by {scale:.3g}", stacklevel=2)
    return frame.plain_mesh()
