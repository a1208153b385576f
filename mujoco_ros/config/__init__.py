"""YAML and ROS parameters to typed, frozen settings."""
