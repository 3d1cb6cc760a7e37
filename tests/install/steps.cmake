# The steps that the routes share. Including this makes the folder `work`, with the consumers' sources in it.
cmake_minimum_required(VERSION 3.22)

# Leaves what the command printed in `output`.
function(run)
  execute_process(COMMAND ${ARGN} OUTPUT_VARIABLE output ECHO_OUTPUT_VARIABLE OUTPUT_STRIP_TRAILING_WHITESPACE
                  COMMAND_ERROR_IS_FATAL ANY)
  set(output "${output}" PARENT_SCOPE)
endfunction()

function(expect_output pattern)
  run(${ARGN})
  if(NOT output MATCHES "${pattern}")
    message(FATAL_ERROR "The output above does not match ${pattern}")
  endif()
endfunction()

function(expect_solution)
  expect_output("^1\n2\n3\n4$" ${ARGN})
endfunction()

function(expect_tour program)
  expect_output("^gesv[^:]*: 0.0 0.0 3.0 4.0\ngesvd[^:]*: 3.0 1.0 4.0 1.0\ngtsv[^:]*: 1.0 2.0 3.0 4.0$" ${program} host)
endfunction()

# The further arguments configure the project.
function(solve_with_cmake project)
  set(build ${work}/${project}/build)
  run(${CMAKE_COMMAND} -S ${work}/${project} -B ${build} --no-warn-unused-cli
      -D CMAKE_C_STANDARD_LIBRARIES=$ENV{LIBS} -D CMAKE_CXX_STANDARD_LIBRARIES=$ENV{LIBS}
      -D CMAKE_Fortran_STANDARD_LIBRARIES=$ENV{LIBS} ${ARGN})
  run(${CMAKE_COMMAND} --build ${build})
  expect_solution(${build}/consumer host)
endfunction()

# The further arguments are the compiler and its source.
function(solve_with_pkg_config prefix package)
  file(GLOB_RECURSE file "${prefix}/${package}.pc")
  cmake_path(GET file PARENT_PATH folder)
  set(ENV{PKG_CONFIG_PATH} ${folder})
  run(${PKG_CONFIG} --cflags --libs ${package})
  separate_arguments(flags UNIX_COMMAND "$ENV{CFLAGS} ${output} $ENV{LIBS}")
  run(${ARGN} ${flags} -Wl,-rpath,${folder}/.. -o ${work}/program)
  expect_solution(${work}/program host)
endfunction()

function(use_prefix prefix)
  file(GLOB_RECURSE descriptions ${prefix}/*.cmake ${prefix}/*.pc)
  foreach(file IN LISTS descriptions)
    file(READ ${file} text)
    string(FIND "${text}" ${SOURCE} place)
    if(place GREATER_EQUAL 0)
      message(FATAL_ERROR "${file} names the checkout")
    endif()
  endforeach()
  expect_output(${VERSION} ${prefix}/bin/shoal --version)
  solve_with_cmake(consumer -D CMAKE_PREFIX_PATH=${prefix})
  solve_with_cmake(c_consumer -D CMAKE_PREFIX_PATH=${prefix})
  expect_tour(${work}/c_consumer/build/tour)
  solve_with_pkg_config(${prefix} shoal-c $ENV{CC} ${work}/quickstart.c)
endfunction()

run(mktemp --directory)
set(work ${output})
file(GLOB sources ${CMAKE_CURRENT_LIST_DIR}/*consumer ${SOURCE}/examples/quickstart.* ${SOURCE}/examples/tour.*)
file(COPY ${sources} DESTINATION ${work})

# For a second build: the first one's CUDA.
set(second_build -D CUDAToolkit_ROOT=${CUDA_INCLUDE}/..)
