# One sensor's values in MuJoCo's layout (quaternions are w x y z), noise included.
string name
float64[] values
