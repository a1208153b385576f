"""Small URDF robots, put together from links and joints."""


def link(name, mass=1.0, inertia=0.01, centre="0 0 0", shape="", at="0 0 0", turned="0 0 0"):
    moments = f'ixx="{inertia}" iyy="{inertia}" izz="{inertia}" ixy="0" ixz="0" iyz="0"'
    inertial = (
        f'<inertial><origin xyz="{centre}"/><mass value="{mass}"/><inertia {moments}/></inertial>'
    )
    solid = (
        f'<collision><origin xyz="{at}" rpy="{turned}"/><geometry>{shape}</geometry></collision>'
    )
    return f'<link name="{name}">{inertial}{solid if shape else ""}</link>'


def joint(name, parent, child, kind="revolute", at="0 0 0", axis="0 1 0", more="", **limit):
    bounds = " ".join(f'{key}="{value}"' for key, value in limit.items())
    ends = f'<parent link="{parent}"/><child link="{child}"/>'
    parts = f'<origin xyz="{at}"/><axis xyz="{axis}"/>{f"<limit {bounds}/>" if limit else ""}{more}'
    return f'<joint name="{name}" type="{kind}">{ends}{parts}</joint>'


def urdf(*parts):
    return f'<robot name="robot">{"".join(parts)}</robot>'


def ros2_control(**interfaces):
    """By joint: its command interface, or nothing."""
    commands = {
        name: kind and f'<command_interface name="{kind}"/>' for name, kind in interfaces.items()
    }
    joints = "".join(f'<joint name="{name}">{tag}</joint>' for name, tag in commands.items())
    return f'<ros2_control name="hardware" type="system">{joints}</ros2_control>'


def pendulum(mass=10, inertia=0.5, centre="0.4 0 0", axis="0 1 0", more="", extra="", **limit):
    """Joint `j`. By default gravity loads it with 39.24 N m, and its inertia is 2.1 kg m^2."""
    limit = {"lower": -2, "upper": 2, "effort": 80, "velocity": 2} | limit
    hinge = joint("j", "world", "arm", at="0 0 1", axis=axis, more=more, **limit)
    return urdf('<link name="world"/>', link("arm", mass, inertia, centre), hinge, extra)


def wheel(name, x, y, more=""):
    tyre = link(
        f"{name}_tyre",
        0.2,
        2e-4,
        shape='<cylinder radius="0.05" length="0.03"/>',
        turned="1.5707963 0 0",
    )
    return tyre + joint(name, "base_link", f"{name}_tyre", "continuous", f"{x} {y} 0", more=more)


def two_wheeler(axle=0.0, dynamics="", rear=None):
    """Its axle is that far ahead of `base_link`. Behind is a fixed ball, unless `rear` is given."""
    ball = link("ball", 0.05, 1e-5, shape='<sphere radius="0.02"/>')
    ball += joint("ball", "base_link", "ball", "fixed", f"{axle - 0.15} 0 -0.03")
    chassis = link("base_link", 5, 0.05, f"{axle - 0.04} 0 0.02")
    wheels = wheel("left", axle, 0.15, dynamics) + wheel("right", axle, -0.15, dynamics)
    return urdf(chassis, wheels, ball if rear is None else rear)


SWIVEL = (
    link("fork", 0.05, 5e-5)
    + joint(
        "swivel", "base_link", "fork", "continuous", "-0.15 0 -0.01", "0 0 1", effort=9, velocity=9
    )
    + link(
        "idler",
        0.05,
        1e-5,
        shape='<cylinder radius="0.02" length="0.015"/>',
        turned="1.5707963 0 0",
    )
    + joint("roll", "fork", "idler", "continuous", "-0.02 0 -0.02", effort=9, velocity=9)
)
FOUR_WHEELER = urdf(
    link("base_link", 10, 0.1),
    *(wheel(name, x, y) for name, x, y in (("left", 0.12, 0.15), ("right", 0.12, -0.15))),
    *(wheel(name, x, y) for name, x, y in (("left2", -0.12, 0.15), ("right2", -0.12, -0.15))),
)


def linkage_hand(effort):
    """On a swinging arm: two parallelogram fingers that `grip` closes on 30 mm at about 0.5 rad."""
    pad = {"shape": '<box size="0.008 0.022 0.04"/>', "at": "0 0 0.02"}
    limit = {"lower": -0.8, "upper": 0.8, "effort": effort, "velocity": 0.5}
    parts = ['<link name="world"/>', link("palm", 0.8, 1e-3)]
    parts += [joint("swing", "world", "arm", at="0 0 1", lower=-2, upper=2, effort=80, velocity=2)]
    parts += [link("arm", 2, 0.05), joint("wrist", "arm", "palm", "fixed", "0.5 0 0")]
    for side, sign in (("a", 1), ("b", -1)):
        follows = '<mimic joint="grip"/>' if side == "b" else ""
        axis, name = f"0 {-sign} 0", "grip" if side == "a" else "b_root"
        parts += [link(f"{side}_bar", 0.02, 5e-6), link(f"{side}_pad", 0.03, 5e-6, **pad)]
        parts += [
            joint(
                name,
                "palm",
                f"{side}_bar",
                "revolute",
                f"{sign * 0.046} 0 0.03",
                axis,
                follows,
                **limit,
            )
        ]
        back = '<mimic joint="grip" multiplier="-1"/>'
        parts += [
            joint(
                f"{side}_tip",
                f"{side}_bar",
                f"{side}_pad",
                "revolute",
                "0 0 0.057",
                axis,
                back,
                **limit,
            )
        ]
    return urdf(*parts)
