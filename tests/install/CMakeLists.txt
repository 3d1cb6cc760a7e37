add_test(NAME install
         COMMAND ${CMAKE_COMMAND} -D BUILD=${PROJECT_BINARY_DIR} -D WORK=${CMAKE_CURRENT_BINARY_DIR}/work
                 -D BINDIR=${CMAKE_INSTALL_BINDIR} -D VERSION=${PROJECT_VERSION}
                 -D LIBRARIES=${CMAKE_CXX_STANDARD_LIBRARIES} -P ${CMAKE_CURRENT_SOURCE_DIR}/moved_prefix.cmake)
# The consumer needs this build's flags and libraries to link with what the dev and tsan presets make.
set_property(TEST install PROPERTY ENVIRONMENT
             "CXX=${CMAKE_CXX_COMPILER}" "CXXFLAGS=${CMAKE_CXX_FLAGS}" "CMAKE_GENERATOR=${CMAKE_GENERATOR}"
             "SHOAL_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/work/cache")
