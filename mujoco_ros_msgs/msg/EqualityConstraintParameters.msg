string name
EqualityConstraintType type
SolverParameters solver_parameters
bool active
string class_param  # Unused: a compiled model has no default classes.
string element1
string element2
float64 torquescale  # Weld.
geometry_msgs/Vector3 anchor  # Connect and weld.
geometry_msgs/Pose relpose  # Weld.
float64[] polycoef  # Joint and tendon.
