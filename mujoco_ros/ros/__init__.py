"""The node: the only part of this package that imports rclpy."""
