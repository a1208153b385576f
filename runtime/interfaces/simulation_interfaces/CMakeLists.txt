cmake_minimum_required(VERSION 3.18)
project(simulation_interfaces)
include(../generate.cmake)
