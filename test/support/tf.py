import mujoco
import numpy as np
from tf2_msgs.msg import TFMessage

from mujoco_ros.messages import xyz
from support.ros import LATCHED, stamp


def matrix(transform):
    result, turn = np.eye(4), np.empty(9)
    mujoco.mju_quat2Mat(turn, np.array([transform.rotation.w, *xyz(transform.rotation)]))
    result[:3, :3], result[:3, 3] = turn.reshape(3, 3), xyz(transform.translation)
    return result


class Tf:
    """Looks up exact stamps only: it never interpolates."""

    def __init__(self, client, dynamic=True):
        self._client = client
        self.static = client.subscribe(TFMessage, "/tf_static", LATCHED)
        self.dynamic = client.subscribe(TFMessage, "/tf") if dynamic else []

    def transforms(self):
        return [each for message in [*self.dynamic, self.static[-1]] for each in message.transforms]

    def in_world(self, frame, time_ns):
        if frame == "world":
            return np.eye(4)

        def find():
            moving = [
                each
                for message in self.dynamic
                for each in message.transforms
                if stamp(each) == time_ns
            ]
            return [
                each
                for each in [*self.static[-1].transforms, *moving]
                if each.child_frame_id == frame
            ]

        found = self._client.until(find)[0]
        return self.in_world(found.header.frame_id, time_ns) @ matrix(found.transform)
