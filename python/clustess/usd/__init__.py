"""USD stages as scenes, and baked to plain meshes. This needs the extra `clustess[usd]`."""

try:
    import OpenImageIO  # noqa: F401
    import pxr  # noqa: F401
except ImportError as cause:
    raise ImportError(f"{cause}. Install the extra: pip install 'clustess[usd]'") from cause

from ._bake import Baked, bake
from ._cameras import camera_view, framing_view
from ._stage import Placement, Problem, StageMesh, StageScene, open_stage

__all__ = [
    "Baked",
    "Placement",
    "Problem",
    "StageMesh",
    "StageScene",
    "bake",
    "camera_view",
    "framing_view",
    "open_stage",
]
