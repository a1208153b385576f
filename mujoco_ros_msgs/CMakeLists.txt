cmake_minimum_required(VERSION 3.18)
project(mujoco_ros_msgs)
include(../runtime/interfaces/generate.cmake)
