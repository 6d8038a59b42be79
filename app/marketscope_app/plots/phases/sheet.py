"""Finding room on a phase diagram for each region's triangle and each curve's name.

Room is measured in heights of the plot, which is taken to be `ASPECT` times as wide.
"""

from collections.abc import Iterable, Mapping
from itertools import product

import numpy as np

from marketscope import fragmentation as fr
from marketscope.arrays import Array, Floats
from marketscope.fragmentation.phases.outlines import Boundary, Region
from marketscope.fragmentation.phases.structure import Change
from marketscope_app.plots.columns import Label, Series, joined, label
from marketscope_app.plots.markets.triangle import Glyph
from marketscope_app.plots.palette import CLASSES

ASPECT = 1.25
_GLYPH = (0.065, 0.1)  # the smallest and the largest triangle
_SOLVED_GLYPH = 0.08
_GLYPH_BOX = np.array([0.68, 0.5])  # half its extent, with the markers that stand out of it
_LETTER = (0.0145, 0.04)  # the width and height that a character takes
_LEAST_AREA = 4e-4  # of a region that is given a triangle outside it; zoom in for the others
_MOST_CALLOUTS = 6
_STEP = 0.015  # along a curve
_SPOTS = (8, 7)  # across and up, as many as leave room for a triangle at each

Spot = tuple[float, float]


def strong_spots(diagram: fr.PhaseDiagram) -> list[Spot]:
    """Points spread over the paper's strong zone, at which to solve for the true peaks."""
    plane = diagram.plane
    across = np.linspace(plane.left, plane.right, 2 * _SPOTS[0] + 1)[1::2].tolist()
    up = np.linspace(plane.bottom, plane.top, 2 * _SPOTS[1] + 1)[1::2].tolist()
    regions = {spot: diagram.region_at(*spot) for spot in product(across, up)}
    return [spot for spot, region in regions.items() if region and diagram.beyond_method(region)]


class Sheet:
    """The plot, and the boxes on it that are taken."""

    def __init__(self, diagram: fr.PhaseDiagram) -> None:
        plane = diagram.plane
        self._diagram = diagram
        self._origin = np.array([plane.left, plane.bottom])
        self._unit = np.array([(plane.right - plane.left) / ASPECT, plane.top - plane.bottom])
        self._taken = np.empty((0, 4))  # centres and half sizes
        self._curves = self._points_of(diagram.boundaries)
        self._onsets = self._points_of(b for b in diagram.boundaries if b.change.kind == "strong")
        self._homeless: list[tuple[float, Floats, fr.Structure]] = []

    def inner_triangles(self, solved: Mapping[Spot, fr.Structure | None]) -> list[Glyph]:
        """A triangle in each region that has room for one, and one for each structure `solved`."""
        glyphs, shown, covered = [], set(), set()
        for found in dict.fromkeys(each for each in solved.values() if each and each.peaks):
            spots = self._on_sheet(np.array([at for at in solved if solved[at] == found]))
            central = spots[np.hypot(*(spots - spots.mean(axis=0)).T).argsort()]
            half = _SOLVED_GLYPH * _GLYPH_BOX
            if (spot := self._claim(central[self._covered(central, half) == 0], half)) is not None:
                glyphs.append(self._triangle(found, spot, _SOLVED_GLYPH))
                covered.add(self._diagram.region_at(*self._in_data(spot)))
        for area, region in sorted(self._sizeable(), key=lambda entry: -entry[0]):
            if region in covered:
                continue
            spot, room = self._roomiest(region)
            structure = self._diagram.structure_at(*self._in_data(spot))
            if not (structure and structure.peaks):
                continue
            size = float(np.clip(1.9 * room, *_GLYPH))
            if room > 0.4 * _GLYPH[0] and self._claim(spot[None], size * _GLYPH_BOX) is not None:
                glyphs.append(self._triangle(structure, spot, size))
                shown.add(structure)
            else:
                self._homeless.append((area, spot, structure))
        self._homeless = [entry for entry in self._homeless if entry[2] not in shown]
        return glyphs

    def callouts(self) -> tuple[list[Glyph], Series]:
        """The triangles of narrow regions, set beside them on leader lines; and those lines."""
        angles = np.linspace(0, 2 * np.pi, 12, endpoint=False)
        angles = angles[np.argsort(np.abs(np.cos(angles)), kind="stable")]
        around = np.column_stack([np.cos(angles), np.sin(angles)])
        offsets = np.concatenate([reach * around for reach in (0.07, 0.1, 0.14, 0.19)])
        glyphs, leaders = [], []
        shown: set[fr.Structure] = set()
        for _, anchor, structure in self._homeless:
            if structure not in shown and len(shown) < _MOST_CALLOUTS:
                spots, half = anchor + offsets, 1.15 * _GLYPH[0] * _GLYPH_BOX
                spot = self._claim(spots[self._covered(spots, half) == 0], half)
                if spot is not None:
                    glyphs.append(self._triangle(structure, spot, _GLYPH[0]))
                    short = 0.3 * _GLYPH[0] * (spot - anchor) / np.hypot(*(spot - anchor))
                    leaders.append(self._in_data(np.array([anchor, spot - short])))
                    shown.add(structure)
        return glyphs, joined(leaders)

    def name(self, words: str, piece: Floats, change: Change) -> list[Label]:
        """`words` on a level stretch of a curve, where they hide the least of other curves."""
        points, half = self._dense(piece), np.multiply(_LETTER, (len(words) + 1, 1)) / 2
        points = points[1:][np.diff(points[:, 0]) > 0.4 * _STEP]
        # Where another curve runs along the onset of strong fragmentation, the onset is named.
        if change.kind != "strong" and len(self._onsets):
            points = points[np.abs(points[:, None] - self._onsets).sum(axis=2).min(axis=1) > 0.03]
        if len(points) * _STEP < 1.2 * half[0]:
            return []
        hidden = self._covered(points, half) + 3 * np.abs(np.linspace(-1, 1, len(points)))
        spot = self._claim(points[np.argsort(hidden)], half)
        if spot is None:
            return []
        x, y = self._in_data(spot)
        return [label(words, x, y, CLASSES[change.trader_class])]

    def _sizeable(self) -> list[tuple[float, Region]]:
        regions = [region for region in self._diagram.regions if region.structure.peaks]
        areas = [np.trapezoid(r.high - r.low, r.x) / self._unit.prod() for r in regions]
        return [entry for entry in zip(areas, regions, strict=True) if entry[0] > _LEAST_AREA]

    def _roomiest(self, region: Region) -> tuple[Floats, float]:
        """A point of the region as far as can be from its outline, and that distance."""
        x = np.linspace(region.x[0], region.x[-1], 81)
        low, high = (
            self._on_sheet(np.column_stack([x, np.interp(x, region.x, edge)]))
            for edge in (region.low, region.high)
        )
        spots = (low + high) / 2
        across, up = spots[:, 0], spots[:, 1, None]
        # From each spot to the outline above or below every other; 0 where it would lie outside.
        rise = np.minimum(up - low[:, 1], high[:, 1] - up).clip(0)
        room = np.hypot(across[:, None] - across, rise).min(axis=1)
        room = np.minimum(room, np.minimum(across - across[0], across[-1] - across))
        best = int((room - 0.01 * np.abs(across - across.mean())).argmax())
        return spots[best], float(room[best])

    def _points_of(self, boundaries: Iterable[Boundary]) -> Floats:
        pieces = [self._dense(piece) for boundary in boundaries for piece in boundary.pieces]
        return np.vstack([np.empty((0, 2)), *pieces])

    def _dense(self, curve: Floats) -> Floats:
        """Points along a curve, closer together than any label is small."""
        points = self._on_sheet(curve)
        travelled = np.r_[0, np.hypot(*np.diff(points, axis=0).T).cumsum()]
        steps = np.arange(0, travelled[-1], _STEP)
        return np.column_stack([np.interp(steps, travelled, along) for along in points.T])

    def _covered(self, spots: Floats, half: Floats) -> Array:
        """How many points of the boundaries lie in the box around each spot."""
        across, up = (np.abs(self._curves[:, n] - spots[:, n, None]) < half[n] for n in (0, 1))
        return np.sum(across & up, axis=1)

    def _claim(self, spots: Floats, half: Floats) -> Floats | None:
        """Take the first of the boxes around `spots` that is free and within the plot."""
        gaps = np.abs(spots[:, None] - self._taken[:, :2]) - self._taken[:, 2:] - half
        inside = np.all((spots >= half) & (spots <= (ASPECT, 1) - half), axis=1)
        free = spots[inside & (gaps.max(axis=2).min(axis=1, initial=1) > 0)]
        if not len(free):
            return None
        self._taken = np.vstack([self._taken, np.r_[free[0], half]])
        return free[0]

    def _triangle(self, structure: fr.Structure, spot: Floats, size: float) -> Glyph:
        radii = 0.45 * size * self._unit
        return Glyph(
            structure.peaks, self._in_data(spot), radii, max(7.0, 62 * size), 0.5, structure.stable
        )

    def _on_sheet(self, points: Floats) -> Floats:
        return (points - self._origin) / self._unit

    def _in_data(self, points: Floats) -> Floats:
        return points * self._unit + self._origin
