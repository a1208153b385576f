"""Small models that between them use all of MJCF. Each has a camera named `eye`."""

import struct

from support.models import mjcf

STAGE = '<camera name="eye" pos="0 -2 0.6" xyaxes="1 0 0 0 0.2 1" resolution="48 36"/><geom name="floor" type="plane" size="3 3 1"/>'
SMALL_SHADOWS = '<visual><quality shadowsize="64"/></visual>'
CORNERS = [(0, 0, 0), (0.3, 0, 0), (0, 0.3, 0), (0, 0, 0.3)]
FACES = [(0, 2, 1), (0, 1, 3), (0, 3, 2), (1, 2, 3)]
FILES = {
    "part.xml": '<mujocoinclude><geom size="0.1"/></mujocoinclude>',
    "t.obj": "".join(f"v {x} {y} {z}\n" for x, y, z in CORNERS)
    + "".join(f"f {a + 1} {b + 1} {c + 1}\n" for a, b, c in FACES),
    "t.msh": struct.pack("<4i12f12i", 4, 0, 0, 4, *sum(CORNERS, ()), *sum(FACES, ())),
    "t.stl": bytes(80)
    + struct.pack("<I", 4)
    + b"".join(
        struct.pack("<12fH", 0, 0, 0, *sum((CORNERS[i] for i in face), ()), 0) for face in FACES
    ),
}


def free(inside, name="", x=0):
    return f'<body name="{name}" pos="{x} 0 0.5"><freejoint/>{inside}</body>'


ARM = (
    '<site name="top" pos="0 0 1.2"/><body name="a" pos="0 0 0.8" gravcomp="0.5">'
    '<joint name="a" axis="0 1 0" stiffness="2" armature="0.1" frictionloss="0.01" damping="0.2" range="-90 90"/>'
    '<geom name="a" type="capsule" size="0.04" fromto="0 0 0 0.3 0 0"/><site name="mid" pos="0.2 0 0"/>'
    '<body name="b" pos="0.3 0 0"><joint name="b" axis="0 1 0" armature="0.1"/><geom name="b" size="0.06" pos="0.2 0 0"/></body></body>'
)
TENDONS = (
    '<tendon><fixed name="fixed"><joint joint="a" coef="1"/><joint joint="b" coef="-1"/></fixed>'
    '<spatial name="cord" range="0 1" stiffness="5"><site site="top"/><site site="mid"/></spatial></tendon>'
)
TURNS = [
    'quat="1 1 0 0"',
    'axisangle="0 1 0 30"',
    'euler="10 20 30"',
    'xyaxes="0 1 0 0 0 1"',
    'zaxis="1 1 0"',
]
ACTUATORS = """<actuator>
<motor joint="a"/><position joint="a" kp="3" timeconst="0.1"/><velocity joint="b"/><intvelocity joint="b" actrange="-1 1"/>
<damper joint="a" ctrlrange="0 1"/><cylinder joint="b"/><muscle tendon="cord" lengthrange="0.2 0.7"/><adhesion body="b" ctrlrange="0 1"/>
<general site="mid" dyntype="filter" gear="0 0 1 0 0 0"/><general cranksite="mid" slidersite="top" cranklength="0.6"/>
<pid joint="b" kp="2"/><dcmotor joint="a" resistance="1" motorconst="0.1"/></actuator>"""


def plugin(name, **config):
    items = "".join(f'<config key="{key}" value="{value}"/>' for key, value in config.items())
    return f'<extension><plugin plugin="mujoco.{name}"><instance name="it">{items}</instance></plugin></extension>'


_PARTS = {
    "includes, defaults and frames": (
        '<frame pos="0 0 0.1" childclass="red">' + free('<include file="part.xml"/>') + "</frame>",
        '<default><default class="red"><geom rgba="1 0 0 1"/></default></default>',
    ),
    "orientations": (
        "".join(
            free(f'<geom type="box" size=".05 .07 .1" {turn}/>', x=i * 0.3 - 0.6)
            for i, turn in enumerate(TURNS)
        ),
        "",
    ),
    "several joints on one body": (
        '<body pos="0 0 0.5"><joint name="x" type="slide" axis="1 0 0"/><joint name="z" type="slide"/><joint name="ball" type="ball"/><geom size="0.1"/></body>',
        "",
    ),
    "meshes": (
        "".join(
            free(f'<geom type="mesh" mesh="{kind}"/>', x=i * 0.5 - 0.5)
            for i, kind in enumerate(["stl", "obj", "msh"])
        ),
        "<asset>"
        + "".join(f'<mesh name="{kind}" file="t.{kind}"/>' for kind in ["stl", "obj", "msh"])
        + "</asset>",
    ),
    "height field": (
        '<geom type="hfield" hfield="h"/>' + free('<geom size="0.1"/>'),
        '<asset><hfield name="h" nrow="2" ncol="2" size="1 1 0.4 0.1" elevation="0 1 1 0"/></asset>',
    ),
    "pairs and excludes": (
        free('<geom name="p" size="0.2" contype="0" conaffinity="0"/>')
        + free('<geom size="0.1"/>', "q")
        + free('<geom size="0.1"/>', "r"),
        '<contact><pair geom1="floor" geom2="p"/><exclude body1="q" body2="r"/></contact>',
    ),
    "equalities": (
        ARM + free('<geom size="0.1"/>', "c", -0.4) + free('<geom size="0.1"/>', "d", -0.8),
        f'{TENDONS}<equality><connect body1="c" anchor="0 0 0.2"/><weld body1="c" body2="d"/><joint joint1="a" joint2="b"/><tendon tendon1="fixed"/></equality>',
    ),
    "passive forces, tendons and actuators": (ARM, TENDONS + ACTUATORS),
    "keyframe with mocap": (
        ARM + '<body mocap="true"><geom size="0.1"/></body>',
        '<keyframe><key name="start" qpos="0.3 0.2" mpos="-0.4 0 0.5"/></keyframe>',
    ),
    "flex": (
        '<flexcomp name="f" type="grid" count="3 3 1" spacing=".2 .2 .2" pos="0 0 0.5" dim="2" radius="0.03"><edge equality="true"/></flexcomp>',
        "",
    ),
    "pid plugin": (
        ARM,
        plugin("pid", kp=4, ki=1)
        + '<actuator><plugin joint="b" instance="it" actdim="1"/></actuator>',
    ),
    "sdf plugin": (
        free('<geom type="sdf" mesh="ring"><plugin instance="it"/></geom>'),
        plugin("sdf.torus", radius1=0.2, radius2=0.08)
        + '<asset><mesh name="ring"><plugin instance="it"/></mesh></asset>',
    ),
    "sensor plugin": (
        ARM,
        plugin("sensor.touch_grid", size="2 2", fov="30 30", gamma=0, nchannel=1)
        + '<sensor><plugin name="pad" instance="it" objtype="site" objname="mid"/></sensor>',
    ),
    "no joints": ('<geom size="0.2" pos="0 0 0.3"/>', ""),
    "no names": (
        '<camera/><body pos="0 0 0.5"><joint type="slide"/><geom size="0.1"/></body>',
        "<sensor><clock/></sensor>",
    ),
}
MODELS = {name: mjcf(STAGE + body, SMALL_SHADOWS + rest) for name, (body, rest) in _PARTS.items()}
