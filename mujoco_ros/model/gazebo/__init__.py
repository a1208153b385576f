"""Gazebo's sensors and plugins, in URDF and in SDF, as our ordinary settings."""
