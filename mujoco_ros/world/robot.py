"""Which joints belong to the robot, and which to the objects of its task."""

from collections.abc import Iterator

import mujoco

_TRN, _WRAP, _EQ = mujoco.mjtTrn, mujoco.mjtWrap, mujoco.mjtEq


def _bodies_along(model: mujoco.MjModel, tendon: int) -> Iterator[int]:
    carriers = {_WRAP.mjWRAP_JOINT: model.jnt_bodyid, _WRAP.mjWRAP_SITE: model.site_bodyid}
    start = model.tendon_adr[tendon]
    for wrap in range(start, start + model.tendon_num[tendon]):
        if (kind := _WRAP(model.wrap_type[wrap])) in carriers:
            yield carriers[kind][model.wrap_objid[wrap]]


def _actuated_bodies(model: mujoco.MjModel) -> Iterator[int]:
    for kind, (target, second) in zip(model.actuator_trntype, model.actuator_trnid, strict=True):
        if _TRN(kind) == _TRN.mjTRN_TENDON:
            yield from _bodies_along(model, target)
        elif _TRN(kind) == _TRN.mjTRN_BODY:
            yield target
        elif _TRN(kind) == _TRN.mjTRN_SITE or second >= 0:
            yield model.site_bodyid[target]
        else:
            yield model.jnt_bodyid[target]


def _coupled_bodies(model: mujoco.MjModel) -> Iterator[tuple[int, int]]:
    """The pairs whose joints mimic each other, or of which one follows a mocap body."""
    for index in model.eq_active0.nonzero()[0]:
        first, second = model.eq_obj1id[index], model.eq_obj2id[index]
        kind = _EQ(model.eq_type[index])
        if kind == _EQ.mjEQ_JOINT and second >= 0:
            yield model.jnt_bodyid[first], model.jnt_bodyid[second]
        elif kind in (_EQ.mjEQ_WELD, _EQ.mjEQ_CONNECT):
            if model.eq_objtype[index] == int(mujoco.mjtObj.mjOBJ_SITE):
                first, second = model.site_bodyid[first], model.site_bodyid[second]
            if model.body_mocapid[model.body_rootid[[first, second]]].max() >= 0:
                yield first, second


def robot_joints(model: mujoco.MjModel, joints: dict[str, int]) -> dict[str, int]:
    """Those in a kinematic tree that an actuator or a mocap body moves. In a model where nothing
    does, the robot cannot be told from the rest, and they are all returned."""
    tree_of = model.body_treeid
    trees = {tree_of[body] for body in _actuated_bodies(model)}
    pairs = [{tree_of[first], tree_of[second]} for first, second in _coupled_bodies(model)]
    for _ in pairs:  # A follower may lead others. Tree -1 is that of the mocap bodies.
        trees.update(*(pair for pair in pairs if pair & trees or -1 in pair))
    if not trees:
        return joints
    return {
        name: joint for name, joint in joints.items() if tree_of[model.jnt_bodyid[joint]] in trees
    }
