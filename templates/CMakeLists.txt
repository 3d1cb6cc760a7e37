# A header is known by its folder and its name, as in "base/scalar.cuh" or "lu/gesv.cuh".
file(GLOB device_headers CONFIGURE_DEPENDS */*.cuh ${PROJECT_SOURCE_DIR}/operations/*/*.cuh)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${device_headers})

set(entries "")
foreach(header IN LISTS device_headers)
  file(READ ${header} text)
  string(REGEX MATCH "[^/]+/[^/]+$" name ${header})
  string(APPEND entries "      {\"${name}\", R\"shoal(${text})shoal\"},\n")
endforeach()
configure_file(headers.cpp.in headers.cpp @ONLY)

add_library(shoal_templates OBJECT includes.cpp ${CMAKE_CURRENT_BINARY_DIR}/headers.cpp)
target_include_directories(shoal_templates PUBLIC .)
