# Installs Shoal and moves the prefix. The command must still run, and a consumer must build and solve.
cmake_minimum_required(VERSION 3.22)

function(expect_output pattern)
  execute_process(COMMAND ${ARGN} OUTPUT_VARIABLE output ECHO_OUTPUT_VARIABLE COMMAND_ERROR_IS_FATAL ANY)
  if(NOT output MATCHES "${pattern}")
    message(FATAL_ERROR "The output above does not match ${pattern}")
  endif()
endfunction()

set(prefix "${WORK}/moved prefix")
file(REMOVE_RECURSE ${WORK})
execute_process(COMMAND ${CMAKE_COMMAND} --install ${BUILD} --prefix ${WORK}/prefix COMMAND_ERROR_IS_FATAL ANY)
file(RENAME ${WORK}/prefix ${prefix})

expect_output("${VERSION}" ${prefix}/${BINDIR}/shoal --version)

execute_process(COMMAND ${CMAKE_COMMAND} -S ${CMAKE_CURRENT_LIST_DIR}/consumer -B ${WORK}/consumer
                        -D CMAKE_PREFIX_PATH=${prefix} -D CMAKE_CXX_STANDARD_LIBRARIES=${LIBRARIES}
                COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND ${CMAKE_COMMAND} --build ${WORK}/consumer COMMAND_ERROR_IS_FATAL ANY)
expect_output("^1\n2\n3\n4\n$" ${WORK}/consumer/consumer host)
