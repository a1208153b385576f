"""A scripted policy for config/pick_and_place.yaml. Its hand goes from one waypoint to the next."""

import numpy as np

RATE = 20  # Actions a second.
OPEN, SHUT = 0.04, 0.0  # The finger's position, m.


class Policy:
    pixels = False  # It reads sensors only, so no images need be drawn.

    def reset(self):
        self.actions = 0

    def act(self, observation):
        if self.actions == 0:
            self.times, self.waypoints = self.plan(observation["sensors"])
        self.actions += 1
        return [np.interp(self.actions / RATE, self.times, part) for part in self.waypoints]

    def plan(self, sensors):
        cube, bin_ = sensors["cube_position"], sensors["bin_position"]
        facing = np.arctan2(sensors["cube_axis"][1], sensors["cube_axis"][0])
        yaw = (facing - np.pi / 4) % (np.pi / 2) + np.pi / 4  # To the nearest pair of faces.
        plan = [  # Seconds to get there, a point, the height above it, the yaw, the finger.
            (0.0, (0.42, 0.0, 0.42), 0.18, np.pi / 2, OPEN),
            (0.9, cube, 0.10, yaw, OPEN),
            (0.7, cube, 0.0, yaw, OPEN),
            (0.4, cube, 0.0, yaw, SHUT),
            (0.6, cube, 0.14, yaw, SHUT),
            (1.1, bin_, 0.16, np.pi / 2, SHUT),
            (0.5, bin_, 0.07, np.pi / 2, SHUT),
            (0.3, bin_, 0.07, np.pi / 2, OPEN),
            (0.5, bin_, 0.18, np.pi / 2, OPEN),
        ]
        poses = [(x, y, z + up, np.pi, 0, turn, grip) for _, (x, y, z), up, turn, grip in plan]
        return np.cumsum([step[0] for step in plan]), np.transpose(poses)
