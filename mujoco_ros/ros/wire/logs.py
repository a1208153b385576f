"""Sends Python's log records to ROS's log."""

import logging
from typing import Any

from rclpy.impl.implementation_singleton import rclpy_implementation as _rclpy
from rclpy.logging import LoggingSeverity


class RosLogHandler(logging.Handler):
    """Writes to one rclpy logger. A plugin's records begin with its name."""

    def __init__(self, ros_logger: Any) -> None:
        super().__init__()
        self._logger = ros_logger

    def emit(self, record: logging.LogRecord) -> None:
        plugin = record.name.partition(".")[2]
        text = f"{plugin}: {self.format(record)}" if plugin else self.format(record)
        # Both have the same levels. rclpy's own `log` would search every loaded module for its
        # caller, on the physics thread.
        level = LoggingSeverity(min(max(record.levelno // 10 * 10, logging.INFO), logging.ERROR))
        if self._logger.is_enabled_for(level):
            _rclpy.rclpy_logging_rcutils_log(
                level,
                self._logger.name,
                text,
                record.funcName or "",
                record.pathname,
                record.lineno,
            )
