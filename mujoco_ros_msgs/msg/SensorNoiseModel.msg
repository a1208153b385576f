string sensor_name
float64[] mean  # One value for each bit of set_flag that is set.
float64[] std
uint8 set_flag  # Bits: x 1, y 2, z 4.
