# Values for mjData.ctrl. An actuator with several inputs takes that many values, in order.
string[] name
float64[] ctrl
