string name
geometry_msgs/PoseStamped pose  # In `world`. A request may name another body as its frame.
geometry_msgs/TwistStamped twist  # Of the body's origin, in world axes.
float32 mass
