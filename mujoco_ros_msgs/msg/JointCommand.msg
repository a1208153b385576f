# Targets for hinge and slide joints, held until replaced.
# Each array is empty or as long as `name`. An empty array or a NaN means "not commanded".
string[] name
float64[] position
float64[] velocity
float64[] effort
float64[] kp
float64[] kd
