# Users' routes to Shoal. Each works in a temporary folder outside the checkout, which a failure leaves behind.
find_package(PkgConfig REQUIRED)

function(shoal_route name)
  add_test(NAME install.${name} ${ARGN}
           COMMAND ${CMAKE_COMMAND} -D SOURCE=${PROJECT_SOURCE_DIR} -D BUILD=${PROJECT_BINARY_DIR}
                   -D VERSION=${PROJECT_VERSION} -D PKG_CONFIG=${PKG_CONFIG_EXECUTABLE}
                   -D FC=${SHOAL_FORTRAN_COMPILER} -D CUDA_INCLUDE=${SHOAL_CUDA_INCLUDE_DIR}
                   -D SUNDIALS_DIR=${SUNDIALS_DIR} -D SHARED_LIBRARY=$<TARGET_FILE:shoal_exported>
                   -D WHOLE_LIBRARY=$<TARGET_FILE:$<IF:$<BOOL:${BUILD_SHARED_LIBS}>,shoal_whole,shoal>>
                   -P ${CMAKE_CURRENT_SOURCE_DIR}/${name}.cmake)
  set_property(TEST install.${name} PROPERTY ENVIRONMENT
               "CXX=${CMAKE_CXX_COMPILER}" "CC=${CMAKE_C_COMPILER}" "CMAKE_GENERATOR=${CMAKE_GENERATOR}"
               "SHOAL_CACHE_DIR=${PROJECT_BINARY_DIR}/kernel-cache")
endfunction()

# The shared library costs only a link, so every build checks what it exports.
get_target_property(objects shoal SOURCES)
get_target_property(options shoal LINK_OPTIONS)
add_library(shoal_exported SHARED ${objects})
set_target_properties(shoal_exported PROPERTIES LINK_OPTIONS "${options}"
                                                LINK_DEPENDS ${PROJECT_SOURCE_DIR}/runtime/exports.map)
shoal_route(exports)

shoal_route(archive)
shoal_route(fortran)
# A consumer needs this build's flags and libraries to link with what the dev and tsan presets make.
set_property(TEST install.archive install.fortran APPEND PROPERTY ENVIRONMENT
             "CXXFLAGS=${CMAKE_CXX_FLAGS}" "CFLAGS=${CMAKE_CXX_FLAGS}" "FFLAGS=${CMAKE_CXX_FLAGS}"
             "LIBS=${CMAKE_CXX_STANDARD_LIBRARIES}")
if(NOT SHOAL_FORTRAN_COMPILER)
  set_property(TEST install.fortran PROPERTY DISABLED ON)
endif()

# These build Shoal again, so they run only under `ctest -C slow`.
shoal_route(fetch CONFIGURATIONS slow)
shoal_route(shared CONFIGURATIONS slow)
