"""Stock URDF and xacro to MjSpec."""
