"""Every use of rclpy's or rcl's private side, and all hand-written CDR."""
