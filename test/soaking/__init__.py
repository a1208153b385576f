"""The two halves of `./dev soak`: one at the door of an embedded server, and one over ROS."""
