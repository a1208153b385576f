"""The plugin API and its host. Plugins import what they need from `mujoco_ros` itself."""
