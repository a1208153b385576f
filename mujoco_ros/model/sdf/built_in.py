"""The two online models that nearly every world includes."""

_SUN = """
<sdf version="1.11">
  <light name="sun" type="directional">
    <pose>0 0 10 0 0 0</pose>
    <direction>-0.5 0.1 -0.9</direction>
    <diffuse>0.8 0.8 0.8</diffuse>
    <specular>0.2 0.2 0.2</specular>
    <cast_shadows>true</cast_shadows>
  </light>
</sdf>
"""
_PLANE = "<geometry><plane><size>100 100</size></plane></geometry>"
_GROUND = f"""
<sdf version="1.11">
  <model name="ground_plane">
    <static>true</static>
    <link name="link">
      <collision name="collision">{_PLANE}</collision>
      <visual name="visual">{_PLANE}<material><diffuse>0.7 0.7 0.7</diffuse></material></visual>
    </link>
  </model>
</sdf>
"""
BUILT_IN = {"sun": _SUN, "ground_plane": _GROUND}
