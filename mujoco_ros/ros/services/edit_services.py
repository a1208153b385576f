"""The services that read and edit bodies, geoms and constraints."""

from typing import Any

from mujoco_ros_msgs import msg, srv

from mujoco_ros import messages
from mujoco_ros.core.operations import edits
from mujoco_ros.ros.services import convert
from mujoco_ros.ros.services.service import Service
from mujoco_ros.sim.edits.bodies import BodyChange, BodyState
from mujoco_ros.sim.edits.equalities import EqualityConstraint
from mujoco_ros.sim.edits.geoms import GeomChange, GeomProperties
from mujoco_ros.sim.edits.poses import Pose

_SOLIMP = ("dmin", "dmax", "width", "midpoint", "power")
_SOLREF = ("timeconst", "dampratio")
_SIZE = ("size_0", "size_1", "size_2")
_FRICTION = ("friction_slide", "friction_spin", "friction_roll")


def _read(message: Any, fields: tuple[str, ...]) -> list[float]:
    return [getattr(message, field) for field in fields]


def _body_change(request: Any) -> tuple[Any, ...]:
    state = request.state
    return state.name, BodyChange(
        Pose.from_message(state.pose.pose, state.pose.header.frame_id)
        if request.set_pose
        else None,
        convert.to_twist(state.twist.twist, state.twist.header.frame_id)
        if request.set_twist
        else None,
        state.mass if request.set_mass else None,
        request.reset_qpos,
    )


def _body_state(body: BodyState, response: Any) -> None:
    state = response.state
    state.name, state.mass = body.name, body.mass
    for stamped in (state.pose, state.twist):
        messages.set_header(stamped.header, body.time_ns, "world")
    messages.set_pose(state.pose.pose, *body.pose[:2])
    messages.set_xyz(state.twist.twist.linear, body.linear_velocity)
    messages.set_xyz(state.twist.twist.angular, body.angular_velocity)


def _geom_change(request: Any) -> tuple[Any, ...]:
    geom = request.properties
    return geom.name, GeomChange(
        geom.type.value if request.set_type else None,
        geom.body_mass if request.set_mass else None,
        _read(geom, _SIZE) if request.set_size else None,
        _read(geom, _FRICTION) if request.set_friction else None,
    )


def _geom_properties(geom: GeomProperties, response: Any) -> None:
    numbers = dict(zip((*_SIZE, *_FRICTION), (*geom.size, *geom.friction), strict=True))
    response.properties = msg.GeomProperties(
        name=geom.name, type=msg.GeomType(value=geom.type), body_mass=geom.body_mass, **numbers
    )


def _to_constraint(message: Any) -> EqualityConstraint:
    return EqualityConstraint(
        name=message.name,
        type=message.type.value,
        active=message.active,
        solimp=_read(message.solver_parameters, _SOLIMP),
        solref=_read(message.solver_parameters, _SOLREF),
        element1=message.element1,
        element2=message.element2,
        anchor=messages.xyz(message.anchor),
        relpose=Pose.from_message(message.relpose),
        torquescale=message.torquescale,
        polycoef=list(message.polycoef),
    )


def _constraints(constraints: list[EqualityConstraint], response: Any) -> None:
    for found in constraints:
        solver = dict(zip((*_SOLIMP, *_SOLREF), (*found.solimp, *found.solref), strict=True))
        message = msg.EqualityConstraintParameters(
            name=found.name,
            type=msg.EqualityConstraintType(value=found.type),
            solver_parameters=msg.SolverParameters(**solver),
            active=found.active,
            element1=found.element1,
            element2=found.element2,
            torquescale=found.torquescale,
            polycoef=list(found.polycoef),
        )
        messages.set_xyz(message.anchor, found.anchor)
        messages.set_pose(message.relpose, *found.relpose[:2])
        response.parameters.append(message)


def _notice(notice: str, response: Any) -> None:
    response.status_message = notice


def _wrench(request: Any) -> tuple[Any, ...]:
    wrench = request.wrench
    return request.body, messages.xyz(wrench.force), messages.xyz(wrench.torque), request.duration


SERVICES = (
    Service(
        "get_body_state",
        srv.GetBodyState,
        edits.get_body_state,
        lambda request: (request.name,),
        _body_state,
    ),
    Service("set_body_state", srv.SetBodyState, edits.set_body_state, _body_change, _notice),
    Service(
        "get_geom_properties",
        srv.GetGeomProperties,
        edits.get_geom_properties,
        lambda request: (request.geom_name,),
        _geom_properties,
    ),
    Service(
        "set_geom_properties",
        srv.SetGeomProperties,
        edits.set_geom_properties,
        _geom_change,
        _notice,
    ),
    Service(
        "get_eq_constraint_parameters",
        srv.GetEqualityConstraintParameters,
        edits.get_equality_constraints,
        lambda request: (request.names,),
        _constraints,
    ),
    Service(
        "set_eq_constraint_parameters",
        srv.SetEqualityConstraintParameters,
        edits.set_equality_constraints,
        lambda request: (list(map(_to_constraint, request.parameters)),),
    ),
    Service("apply_wrench", srv.ApplyWrench, edits.apply_wrench, _wrench),
)
