# A user's project. It names no C++ standard and no dependency: shoal::shoal must bring them.
cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES CXX)

find_package(shoal 0.1 REQUIRED)
add_executable(consumer ../../../examples/quickstart.cpp)
target_link_libraries(consumer PRIVATE shoal::shoal)
