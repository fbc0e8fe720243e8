"""Writes cobbles.png, the height map of yard.usda. It tiles."""

from pathlib import Path

import numpy as np
import OpenImageIO

SIDE, STONES = 192, 5

grid = np.indices((STONES, STONES)).reshape(2, -1).T
centres = (grid + np.random.default_rng(3).uniform(0.15, 0.85, grid.shape)) / STONES
offsets = (np.indices((SIDE, SIDE)).T[:, :, None] + 0.5) / SIDE - centres
distances = STONES * np.linalg.norm(offsets - offsets.round(), axis=-1)
# Soft, so that a stone has no ridges: it is 1 at the joints, and falls inside.
crowding = np.exp(-7 * (distances - distances.min(-1, keepdims=True))).sum(-1) - 1
heights = np.exp(-2.5 * crowding)
texels = (65535 * heights[..., None]).astype(np.uint16, order="C")
OpenImageIO.ImageBuf(texels).write(str(Path(__file__).with_name("cobbles.png")))
