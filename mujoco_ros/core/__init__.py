"""What MujocoEnv, the ROS node and the viewers all stand on: one server and its operations."""
