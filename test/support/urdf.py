INERTIAL = '<inertial><mass value="1"/><inertia ixx=".01" iyy=".01" izz=".01" ixy="0" ixz="0" iyz="0"/></inertial>'
BOX = '<geometry><box size="0.1 0.1 0.1"/></geometry>'
CRATE = f'<robot name="crate"><link name="crate">{INERTIAL}<visual>{BOX}</visual><collision>{BOX}</collision></link></robot>'


def robot(visual=BOX, inertial=INERTIAL, extra=""):
    """A base, an arm on a hinge, a finger that mimics it, and a massless tool link."""
    return f"""<?xml version="1.0"?>
<robot name="tiny" xmlns:xacro="http://www.ros.org/wiki/xacro">{extra}
  <material name="blue"><color rgba="0 0 1 1"/></material>
  <link name="base">{INERTIAL}<collision>{BOX}</collision></link>
  <link name="arm">{inertial}<visual>{visual}<material name="blue"/></visual><collision>{BOX}</collision></link>
  <link name="finger">{INERTIAL}</link>
  <link name="tool"/>
  <joint name="lift" type="revolute"><parent link="base"/><child link="arm"/><origin xyz="0 0 0.5"/>
    <axis xyz="0 1 0"/><limit lower="0.25" upper="2" effort="20" velocity="1"/></joint>
  <joint name="follow" type="prismatic"><parent link="arm"/><child link="finger"/><origin xyz="0.3 0 0"/>
    <axis xyz="1 0 0"/><limit lower="-1" upper="1" effort="50" velocity="1"/>
    <mimic joint="lift" multiplier="-0.1" offset="0.05"/></joint>
  <joint name="mount" type="fixed"><parent link="finger"/><child link="tool"/></joint>
  <gazebo><sensor:camera name="undeclared prefix"/></gazebo>
</robot>"""
