"""A URDF to hang Gazebo's sensors on, and a room for it."""

from support.models import mjcf
from support.urdf import INERTIAL

# The inner faces of the walls are at x = 2 and y = 1.
ROOM = mjcf(
    '<light pos="0 0 3"/><geom name="floor" type="plane" size="9 9 1"/>'
    '<geom type="box" size=".1 9 2" pos="2.1 0 2"/><geom type="box" size="9 .1 2" pos="0 1.1 2"/>'
    '<geom name="ball" size=".05" pos="1.9 0.5 0.8" rgba="1 0 0 1"/>',
    '<visual><quality shadowsize="64"/></visual>',
)


def _link(name, parent, xyz, rpy="0 0 0", size=""):
    box = f'<geometry><box size="{size}"/></geometry>'
    shapes = f"<visual>{box}</visual><collision>{box}</collision>" if size else ""
    return f"""<link name="{name}">{INERTIAL}{shapes}</link>
      <joint name="{name}_joint" type="fixed">
        <parent link="{parent}"/><child link="{name}"/><origin xyz="{xyz}" rpy="{rpy}"/></joint>"""


def tower(*blocks):
    """Each link has 1 kg. `head` is 0.5 m above the base's bottom, inside its housing, with a
    post 0.1 m to its left. `optical` is an optical frame there, and `arm` is turned by 90 degrees."""
    return f"""<robot name="tower"><link name="base_link"/>
      {_link("base", "base_link", "0 0 0.05", size="0.6 0.6 0.1")}
      {_link("head", "base", "0 0 0.45", size="0.05 0.05 0.05")}
      {_link("post", "base", "0 0.1 0.45", size="0.02 0.02 0.2")}
      {_link("optical", "head", "0 0 0", "-1.5707963 0 -1.5707963")}
      {_link("arm", "base", "0.2 0 0.2", "1.5707963 0 0")}
      {"".join(blocks)}</robot>"""


def sensor(kind, inner="", name="s", on="head"):
    return f'<gazebo reference="{on}"><sensor name="{name}" type="{kind}">{inner}</sensor></gazebo>'


def rays(samples=3, last=1.5707963, vertical="", nearest=0.2, block="lidar"):
    return f"""<{block}><scan><horizontal><samples>{samples}</samples><min_angle>0</min_angle>
      <max_angle>{last}</max_angle></horizontal>{vertical}</scan>
      <range><min>{nearest}</min><max>8</max><resolution>0.01</resolution></range></{block}>"""


def lens(more=""):
    return f"""<camera><horizontal_fov>1.2</horizontal_fov><image><width>160</width>
      <height>120</height></image><clip><near>0.05</near><far>9</far></clip>{more}</camera>"""


def classic(plugin, inner=""):
    return f'<plugin name="node" filename="libgazebo_ros_{plugin}.so">{inner}</plugin>'
