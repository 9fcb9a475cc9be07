"""ALPRs as Silva, Artero, Paiva and Barbosa published it in 2013. See docs/method.md."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from alprs.arrays import Floats, Pixels
from alprs.classify.rules import rule_set_costs
from alprs.classify.slots import Spelling, spell
from alprs.errors import LayoutError
from alprs.layouts import ALPHABET, Layout, Region
from alprs.locate.density import MIN_INLIERS, Cluster, Votes, Window, cast_votes, densest_clusters
from alprs.locate.matching import DescriptorIndex, Matches, filter_orientation, match_from_templates
from alprs.locate.sift import Features, extract_features
from alprs.methods.paper_model import (
    SHIPPED_MODEL,
    SIFT_SETTINGS,
    PaperModel,
    load_model,
    typeface_of,
)
from alprs.results import Box, Candidate, Character, Plate
from alprs.segment.clipping import Clipping, clip_characters
from alprs.segment.scan import Scan, scan_row
from alprs.timing import StageClock

NEIGHBOURS = 2
"""Image keypoints matched to each template keypoint."""
SEARCH_CHECKS = 32
WINDOW = Window()
PLACES = 3
"""How many places step 3 may offer, and step 4 after it."""
NOISE = 0.2
"""R3's threshold: a piece that violates a larger share of its transitions is no character."""
_SMALLEST_DIGIT = 6
_RUNNERS_UP = 4


@dataclass(frozen=True)
class Attempt:
    """Steps 5 and 6 at one place."""

    cluster: Cluster
    scan: Scan
    clipping: Clipping | None
    """None when the scan met no row."""
    costs: Mapping[str, Floats]
    """Per rule set, (pieces, classes)."""
    spellings: tuple[Spelling, ...]
    """One for each layout that fits, best first."""


@dataclass(frozen=True)
class PaperFindings:
    model: PaperModel
    layouts: tuple[Layout, ...]
    features: Features
    matches: Matches
    candidates: Matches
    """The matches that passed the orientation filter."""
    votes: Votes
    """One for each candidate."""
    attempts: tuple[Attempt, ...]
    """The places in the order tried; the last gave the plate, if there is one."""
    plates: tuple[Plate, ...]


@dataclass(frozen=True)
class PaperMethod:
    model: PaperModel
    layouts: tuple[Layout, ...]
    needs_colour: bool = False
    default_min_confidence: float = 0.0

    def read(self, pixels: Pixels, clock: StageClock) -> PaperFindings:
        templates = self.model.templates
        with clock.stage("sift"):
            features = extract_features(pixels, SIFT_SETTINGS)
        with clock.stage("match"):
            index = DescriptorIndex(features.descriptors, checks=SEARCH_CHECKS)
            matches = match_from_templates(templates.features, index, NEIGHBOURS)
        with clock.stage("orientation"):
            candidates = filter_orientation(matches, templates.features, features)
        with clock.stage("density"):
            votes = cast_votes(candidates, templates, features)
            places = list(locate(votes))
        attempts: list[Attempt] = []
        plates: tuple[Plate, ...] = ()
        for place in places:
            attempts.append(attempt := self._attempt(pixels, place, clock))
            if attempt.clipping and attempt.spellings:
                plates = (_plate(attempt.clipping, attempt.spellings, pixels),)
                break
        return PaperFindings(
            self.model, self.layouts, features, matches, candidates, votes, tuple(attempts), plates
        )

    def _attempt(self, pixels: Pixels, place: Cluster, clock: StageClock) -> Attempt:
        with clock.stage("segment"):
            scan = scan_row(pixels, place.centre_xy, place.height)
            clipping = clip_characters(pixels, scan.row) if scan.row else None
        if not clipping or not clipping.pieces:
            return Attempt(place, scan, clipping, {}, ())
        with clock.stage("classify"):
            costs = rule_set_costs([piece.ink for piece in clipping.pieces], self.model.rule_sets)
            centres = [piece.box.centre[0] for piece in clipping.pieces]
            spellings = [
                spelling
                for layout in self.layouts
                if (spelling := spell(_in_typefaces(costs, layout), centres, layout, NOISE))
            ]
        spellings.sort(key=lambda spelling: -spelling.merit)
        return Attempt(place, scan, clipping, costs, tuple(spellings))


def load(region: Region, model: Path | None) -> PaperMethod:
    layouts = tuple(layout for layout in region.layouts if len(layout.rows) == 1)
    if not layouts:
        raise LayoutError(f"{region.name}: the paper method reads one-row plates only; use fast")
    return PaperMethod(load_model(model or SHIPPED_MODEL), layouts)


def locate(votes: Votes) -> Iterator[Cluster]:
    """Step 3.2: three inliers of one template. Then step 4: all templates' candidates together."""
    for per_template, fewest in (True, MIN_INLIERS), (False, 1):
        for cluster in densest_clusters(
            votes, WINDOW, per_template=per_template, min_votes=fewest, limit=PLACES
        ):
            if cluster.height >= _SMALLEST_DIGIT:
                yield cluster


def _in_typefaces(costs: Mapping[str, Floats], layout: Layout) -> dict[str, Floats]:
    return {name: table for name, table in costs.items() if typeface_of(name) in layout.typefaces}


def _plate(clipping: Clipping, spellings: tuple[Spelling, ...], pixels: Pixels) -> Plate:
    best = spellings[0]
    frame = Box(0, 0, pixels.shape[1], pixels.shape[0])
    boxes = [clipping.pieces[piece].box for piece in best.pieces]
    confidences = _confidences(best.costs)
    characters = tuple(
        Character(
            text,
            float(confidence),
            frame.intersection(Box.around(clipping.strip.image_points(box.corners))),
        )
        for text, confidence, box in zip(best.text, confidences.max(axis=1), boxes, strict=True)
    )
    corners = clipping.strip.image_points(_plate_corners(boxes, best.layout))
    return Plate(
        best.text,
        float(confidences.max(axis=1).prod()),
        best.layout.name,
        frame.intersection(Box.around(corners)),
        tuple((x, y) for x, y in corners.round(1).tolist()),
        characters,
        _runners_up(best.text, confidences),
    )


def _confidences(costs: Floats) -> Floats:
    """The paper has none. These only order the classes, by how few violations each has."""
    weights = np.exp((costs.min(axis=1, keepdims=True) - costs) / 0.005)
    shares: Floats = weights / weights.sum(axis=1, keepdims=True)
    return shares


def _runners_up(text: str, confidences: Floats) -> tuple[Candidate, ...]:
    """The readings that differ from the best in one character."""
    best = confidences.max(axis=1)
    changed = confidences / best[:, None] * best.prod()
    changed[np.arange(len(text)), confidences.argmax(axis=1)] = 0
    order = np.argsort(-changed, axis=None, kind="stable")[:_RUNNERS_UP]
    return tuple(
        Candidate(text[:place] + ALPHABET[label] + text[place + 1 :], float(changed[place, label]))
        for place, label in zip(*np.unravel_index(order, changed.shape), strict=True)
    )


def _plate_corners(boxes: list[Box], layout: Layout) -> Floats:
    """In the strip: the layout's outline, scaled across and down to fit the characters."""
    first, last = boxes[0].centre[0], boxes[-1].centre[0]
    top, height = np.median([(box.y, box.h) for box in boxes], axis=0)
    span = layout.rows[0][-1] + layout.pitch * (len(boxes) - len(layout.rows[0]))
    if layout.free_spacing:
        span += layout.gap
    scale = np.array([(last - first) / span, height / layout.character_height])
    outline = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) / 2
    millimetres = outline * (layout.plate_width, layout.plate_height)
    millimetres -= (layout.text_offset_x, layout.text_offset_y)
    corners: Floats = millimetres * scale + ((first + last) / 2, top + height / 2)
    return corners
