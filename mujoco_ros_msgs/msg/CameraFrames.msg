# One capture. A plane that the camera's stream_type leaves out has height 0.
string name
sensor_msgs/CameraInfo info
sensor_msgs/Image rgb
sensor_msgs/Image depth
sensor_msgs/Image segment
