import sys

from mujoco_ros.cli import main

sys.exit(main())
