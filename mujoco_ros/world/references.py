"""The editable arrays of a model that hold the ids of other elements."""

import mujoco

_OBJ, _EQ, _TRN, _WRAP = mujoco.mjtObj, mujoco.mjtEq, mujoco.mjtTrn, mujoco.mjtWrap

_ALWAYS = {
    **dict.fromkeys(["geom_matid", "site_matid", "tendon_matid", "flex_matid"], "materials"),
    **dict.fromkeys(["mat_texid", "light_texid"], "textures"),
    **dict.fromkeys(["cam_targetbodyid", "light_targetbodyid"], "bodies"),
    **dict.fromkeys(["cam_bodyid", "light_bodyid", "site_bodyid"], "bodies"),
    **dict.fromkeys(["pair_geom1", "pair_geom2"], "geoms"),
    "site_dataid": "meshes",
}
_OBJECTS = {
    int(_OBJ.mjOBJ_BODY): "bodies",
    int(_OBJ.mjOBJ_XBODY): "bodies",
    int(_OBJ.mjOBJ_JOINT): "joints",
    int(_OBJ.mjOBJ_GEOM): "geoms",
    int(_OBJ.mjOBJ_SITE): "sites",
    int(_OBJ.mjOBJ_CAMERA): "cameras",
    int(_OBJ.mjOBJ_TENDON): "tendons",
    int(_OBJ.mjOBJ_ACTUATOR): "actuators",
}
_COUPLED = {int(_EQ.mjEQ_JOINT): "joints", int(_EQ.mjEQ_TENDON): "tendons"}
_TRANSMISSIONS = {
    int(_TRN.mjTRN_JOINT): "joints",
    int(_TRN.mjTRN_JOINTINPARENT): "joints",
    int(_TRN.mjTRN_TENDON): "tendons",
    int(_TRN.mjTRN_BODY): "bodies",
}
_WRAPPED = {int(_WRAP.mjWRAP_JOINT): "joints", int(_WRAP.mjWRAP_SITE): "sites"}
# The array that gives each row's type, the kind for each type, and the kind for any other.
_BY_TYPE = {
    "geom_dataid": ("geom_type", {int(mujoco.mjtGeom.mjGEOM_HFIELD): "hfields"}, "meshes"),
    "sensor_objid": ("sensor_objtype", _OBJECTS, ""),
    "sensor_refid": ("sensor_reftype", _OBJECTS, ""),
    "actuator_trnid": ("actuator_trntype", _TRANSMISSIONS, "sites"),
    "wrap_objid": ("wrap_type", _WRAPPED, "geoms"),
    "eq_obj1id": ("eq_objtype", _OBJECTS, ""),
    "eq_obj2id": ("eq_objtype", _OBJECTS, ""),
}
FIELDS = _ALWAYS.keys() | _BY_TYPE.keys()


def kind_named_by(model: mujoco.MjModel, field: str, row: int) -> str:
    """The kind of element, as an assembly calls it, whose ids stand in that row."""
    if field in _ALWAYS:
        return _ALWAYS[field]
    if field.startswith("eq_") and model.eq_type[row] in _COUPLED:
        return _COUPLED[model.eq_type[row]]
    types, kinds, otherwise = _BY_TYPE[field]
    return kinds.get(getattr(model, types)[row], otherwise)
