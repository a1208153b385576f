"""Which links of one robot do not collide with each other."""

import itertools
from collections.abc import Iterable

import mujoco

from mujoco_ros import limits
from mujoco_ros.model.description import Description
from mujoco_ros.model.urdf.part_contacts import ROUGHNESS, Findings, PartContacts
from mujoco_ros.model.urdf.pose_survey import FIRST_SWEEP, ZERO, Overlap, Pair, PoseSurvey, spread
from mujoco_ros.model.urdf.surfaces import MeshFiles, Surfaces
from mujoco_ros.model.urdf.wheels import wheels_with_base

_TOUCH = 5e-4  # Links that overlap by less, in m, only touch.
_GRAZE = 2e-3  # Links that touch from the start, and never overlap by more, only graze.
_GIVE = 2e-5  # An overlap that is deeper than this already stalls a motor.
_NEIGHBOURS = 3  # The most joints between two links whose meshes are looked into.
_EXAMINED = 24  # About how many overlaps of two links in which that is done.
_LINKS_IN_PARTS = 16  # The most pairs of links that collide by parts.


def _base_with_first_links(model: mujoco.MjModel, others: int) -> set[Pair]:
    """MuJoCo's filter of parent and child lets these through, if the base is fixed."""
    solid = sorted({int(body) for body in model.geom_bodyid[model.geom_contype != 0]})
    weld = model.body_weldid
    base = [body for body in solid if weld[body] == 0]
    first = [body for body in solid if weld[body] and weld[model.body_parentid[weld[body]]] == 0]
    if others + len(base) * len(first) > limits.EXCLUDED_PAIRS:
        raise ValueError(f"more than {limits.EXCLUDED_PAIRS} pairs of its links touch at rest")
    return {(min(pair), max(pair)) for pair in itertools.product(base, first)}


def _judge(
    survey: PoseSurvey, surfaces: Surfaces, overlaps: Iterable[Overlap], findings: Findings
) -> None:
    for overlap in overlaps:
        survey.take(overlap.pose)
        is_real = surfaces.meet(overlap.one, overlap.other)
        (findings.real if is_real else findings.false).append(overlap)


def _examine(survey: PoseSurvey, surfaces: Surfaces, overlaps: list[Overlap]) -> Findings:
    """At the start, and from the deepest overlap to the slightest. If none is real, deeper yet."""
    swept = [overlap for overlap in overlaps if overlap.pose >= FIRST_SWEEP]
    at_start = [overlap for overlap in overlaps if overlap.pose <= ZERO]
    chosen = dict.fromkeys(
        [*at_start, *spread(swept, _EXAMINED // 3), *spread(overlaps, _EXAMINED)]
    )
    findings = Findings(overlaps, [], [])
    _judge(survey, surfaces, chosen, findings)
    if not findings.real:
        _judge(survey, surfaces, survey.deepen(overlaps[0]), findings)
    return findings


def _meet_too_soon(findings: Findings) -> bool:
    """Whether the hulls stop a joint that moves alone from rest, or are mostly wrong."""
    real = {overlap.pose for overlap in findings.real}
    false = [overlap for overlap in findings.false if overlap.pose not in real]
    deep = [overlap.pose for overlap in false if overlap.depth > ROUGHNESS]
    return bool(deep) and (max(deep) >= FIRST_SWEEP or len(false) >= len(real))


def _starts_inside(overlaps: list[Overlap], depth: float = _TOUCH) -> bool:
    return any(overlap.pose <= ZERO and overlap.depth > depth for overlap in overlaps)


def _only_touch(overlaps: list[Overlap]) -> bool:
    """From the start, and never much more: like fingers at their stops, or a flush slide."""
    return overlaps[0].depth <= _GRAZE and any(overlap.pose <= ZERO for overlap in overlaps)


def _blocking_pairs(
    description: Description, survey: PoseSurvey, files: MeshFiles, known: set[Pair]
) -> set[Pair]:
    """Those whose hulls would block a joint. Where the meshes really meet, parts take over."""
    surfaces = Surfaces(survey.model, survey.data, files)
    blocking, in_parts = set(), list[Findings]()
    nearest_first = sorted(
        (survey.joints_between(pair), pair) for pair in survey.overlaps.keys() - known
    )
    for joints, pair in nearest_first:
        overlaps = survey.overlaps[pair]
        if _starts_inside(overlaps) or _only_touch(overlaps):
            blocking.add(pair)
        if _only_touch(overlaps) or joints > _NEIGHBOURS:
            continue
        findings = _examine(survey, surfaces, overlaps)
        may_have_parts = not _starts_inside(findings.real) and len(in_parts) < _LINKS_IN_PARTS
        if _starts_inside(findings.false, _GIVE):
            blocking.add(pair)
        if not findings.real:
            blocking.add(pair)
        elif may_have_parts and (pair in blocking or _meet_too_soon(findings)):
            blocking.add(pair)
            in_parts.append(findings)
    if in_parts:
        PartContacts(description, survey, surfaces).add(in_parts)
    return blocking


def exclude_lasting_contacts(
    description: Description,
    model: mujoco.MjModel,
    data: mujoco.MjData,
    files: MeshFiles | None = None,
    apart: Iterable[Pair] = (),
) -> None:
    """Between links that overlap as the file has them or only as convex hulls, and between a fixed
    base and the first moving links. `data` is in the rest pose, which alone counts with servos.
    `apart` are more pairs, which the file itself names."""
    at_rest = {tuple(sorted(model.geom_bodyid[geoms].tolist())) for geoms in data.contact.geom}
    pairs = _base_with_first_links(model, len(at_rest)).union(apart)
    if description.with_servos:
        pairs |= at_rest
    else:
        pairs |= wheels_with_base(model, data)
        pairs |= _blocking_pairs(description, PoseSurvey(model, data.qpos), files or {}, pairs)
    for one, other in sorted(pairs):
        description.spec.add_exclude(
            bodyname1=model.body(one).name, bodyname2=model.body(other).name
        )
