set(SHOAL_MATHDX_DIR "" CACHE PATH "libmathdx 0.5 or later, with include/ and lib/, to build shoal_cusolverdx with")
if(NOT SHOAL_MATHDX_DIR)
  return()
endif()
find_path(SHOAL_MATHDX_INCLUDE_DIR libcusolverdx.h HINTS ${SHOAL_MATHDX_DIR}/include REQUIRED)
find_library(SHOAL_MATHDX_LIBRARY NAMES mathdx libmathdx.so.0 HINTS ${SHOAL_MATHDX_DIR}/lib REQUIRED)
find_library(SHOAL_NVJITLINK_LIBRARY nvJitLink HINTS ${CUDAToolkit_LIBRARY_DIR} REQUIRED)

foreach(name staging lu spectral)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${name}.cu)
  file(READ ${name}.cu text)
  file(CONFIGURE OUTPUT ${name}.inc CONTENT "R\"shoal(@text@)shoal\"\n" @ONLY)
endforeach()

add_executable(shoal_cusolverdx link.cpp main.cpp mathdx.cpp)
target_include_directories(shoal_cusolverdx SYSTEM PRIVATE ${SHOAL_MATHDX_INCLUDE_DIR} ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(shoal_cusolverdx PRIVATE shoal_workload CUDA::nvrtc CLI11::CLI11 ${SHOAL_MATHDX_LIBRARY}
                                               ${SHOAL_NVJITLINK_LIBRARY})
