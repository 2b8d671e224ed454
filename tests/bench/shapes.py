"""The models of the benchmarks."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Shape:
    """Polygons of one size, counter-clockwise from outside, without normals."""

    positions: NDArray[np.float64]  # a row of x, y, z a vertex
    uvs: NDArray[np.float64]  # rows of u, v, with v downwards
    faces: NDArray[np.int64]  # a row a polygon: each corner's row in `positions`
    face_uvs: NDArray[np.int64]  # and in `uvs`
    smooth_angle: float = 59.5
    material_count: int = 1  # dealt out to the faces in turn


def grid_quads(grid: NDArray[np.int64]) -> NDArray[np.int64]:
    """The four entries around each cell of a grid."""
    corners = [grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]]
    return np.column_stack([corner.ravel() for corner in corners])


def ridged_torus(rings: int, steps: int) -> Shape:
    """`rings` by `steps` quads. Ripples smooth over, while the steps of a spiral rib are hard edges."""
    ring_angle, tube_angle = np.indices((rings, steps)).reshape(2, -1) * (2 * np.pi / np.array([[rings], [steps]]))
    ripples = 3.5 * np.abs(np.cos(10 * ring_angle)) * np.sin(6 * tube_angle)
    rib = 3.0 * (np.mod((24 * ring_angle - 4 * tube_angle) / (2 * np.pi) + 0.001, 1) < 0.3)
    tube_radius = 42 + ripples + rib
    from_axis = 105 + tube_radius * np.cos(tube_angle)
    positions = [from_axis * np.cos(ring_angle), tube_radius * np.sin(tube_angle), from_axis * np.sin(ring_angle)]
    # The last row and column of the grid reuse the first ones' positions, but have UVs of their own.
    row, column = np.indices((rings + 1, steps + 1))
    return Shape(
        positions=np.column_stack(positions),
        uvs=np.column_stack([row.ravel(), column.ravel()]) / (rings, steps),
        faces=grid_quads(row % rings * steps + column % steps),
        face_uvs=grid_quads(row * (steps + 1) + column),
    )


def moved(shape: Shape, step: float) -> Shape:
    return replace(shape, positions=shape.positions + step)


def cone(sides: int) -> Shape:
    """Its smoothing angle is so small that hundreds of normals meet at its tip."""
    angle = np.arange(sides) * (2 * np.pi / sides)
    positions = np.vstack([np.column_stack([np.sin(angle), 0 * angle, np.cos(angle)]), (0, 1, 0)]).astype(np.float64) * 10_000
    faces = np.column_stack([np.arange(sides), np.roll(np.arange(sides), -1), np.full(sides, sides)])
    return Shape(positions, positions[:, ::2] / 10_000, faces, faces, smooth_angle=0.5)


def comb(corners: int) -> Shape:
    """One concave polygon, with four corners a tooth."""
    teeth = np.arange(corners - 2)
    edge = np.column_stack([teeth // 2, 1 + 999 * ((teeth + 1) // 2 % 2)])
    outline = np.vstack([edge, (edge[-1, 0], 0), (0, 0)]).astype(np.float64)
    face = np.arange(corners)[None, ::-1]
    return Shape(np.column_stack([outline, np.zeros(corners)]), outline / 1000, face, face)
