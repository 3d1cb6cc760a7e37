# A user's project that has no C++: shoal::c must bring its run-time library.
cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES C)

find_package(shoal 0.1 REQUIRED COMPONENTS c OPTIONAL_COMPONENTS fortran)
add_executable(consumer ../quickstart.c)
target_link_libraries(consumer PRIVATE shoal::c)
add_executable(tour ../tour.c)
target_link_libraries(tour PRIVATE shoal::c)
