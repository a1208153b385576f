cmake_minimum_required(VERSION 3.18)
project(tf2_msgs)
include(../generate.cmake)
