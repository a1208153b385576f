# MuJoCo's solimp, then its solref.
float64 dmin
float64 dmax
float64 width
float64 midpoint
float64 power
float64 timeconst
float64 dampratio
