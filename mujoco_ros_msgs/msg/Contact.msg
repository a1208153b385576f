string geom1
string geom2
string body1
string body2
geometry_msgs/Point position
geometry_msgs/Vector3 normal  # From the first geom to the second.
geometry_msgs/Vector3 force  # On the second geom, in the axes of the frame that the header names.
float64 depth  # Positive when the geoms overlap.
