"""simulation_interfaces, the ROS standard simulator API: releases 1.5 and 2.x."""
