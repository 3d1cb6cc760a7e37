# Fortran programs, against an install that has been moved.
include(${CMAKE_CURRENT_LIST_DIR}/steps.cmake)

run(${CMAKE_COMMAND} --install ${BUILD} --prefix ${work}/installed)
file(RENAME ${work}/installed ${work}/moved)
solve_with_cmake(fortran_consumer -D CMAKE_PREFIX_PATH=${work}/moved -D CMAKE_Fortran_COMPILER=${FC}
                 -D CMAKE_BUILD_TYPE=Release)
expect_tour(${work}/fortran_consumer/build/tour)
run(${work}/fortran_consumer/build/calls)
solve_with_pkg_config(${work}/moved shoal-c ${FC} -J ${work} ${work}/moved/include/shoal/shoal.f90 ${work}/quickstart.f90)

# A project that builds Shoal as part of itself gets the target too.
file(WRITE ${work}/parent/CMakeLists.txt "cmake_minimum_required(VERSION 3.22)
project(parent LANGUAGES CXX Fortran)
add_subdirectory([[${SOURCE}]] shoal)
add_executable(tour ../tour.f90)
target_link_libraries(tour PRIVATE shoal::fortran)")
run(${CMAKE_COMMAND} -S ${work}/parent -B ${work}/parent/build -D CMAKE_Fortran_COMPILER=${FC} ${second_build})
file(REMOVE_RECURSE ${work})
