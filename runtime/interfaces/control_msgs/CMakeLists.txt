cmake_minimum_required(VERSION 3.18)
project(control_msgs)
include(../generate.cmake)
