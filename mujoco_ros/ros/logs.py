"""Sends Python's log records to ROS's log."""

import logging
from typing import Any


class RosLogHandler(logging.Handler):
    def __init__(self, ros_logger: Any) -> None:
        super().__init__()
        self._logger = ros_logger

    def emit(self, record: logging.LogRecord) -> None:
        plugin = record.name.partition(".")[2]
        text = f"{plugin}: " * bool(plugin) + self.format(record)
        # rclpy binds one severity to each line that calls it.
        if record.levelno >= logging.ERROR:
            self._logger.error(text)
        elif record.levelno >= logging.WARNING:
            self._logger.warning(text)
        else:
            self._logger.info(text)
