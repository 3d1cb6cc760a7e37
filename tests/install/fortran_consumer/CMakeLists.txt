# A user's project that has only Fortran, with a library of its own that it exports.
cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES Fortran)

find_package(shoal 0.2 REQUIRED COMPONENTS fortran)
add_library(solver INTERFACE)
target_link_libraries(solver INTERFACE shoal::fortran)
export(TARGETS solver FILE solver.cmake)

add_executable(consumer ../quickstart.f90)
add_executable(tour ../tour.f90)
add_executable(calls calls.f90)
foreach(program consumer tour calls)
  target_link_libraries(${program} PRIVATE solver)
endforeach()
