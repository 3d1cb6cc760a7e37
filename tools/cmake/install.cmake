# Nothing installed names an absolute path, so the prefix can be moved.
include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/shoal)

# Installs NAME.pc. The further arguments are the libraries that a static link adds.
function(shoal_install_pkg_config name library language)
  file(RELATIVE_PATH libdir_to_includedir ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  set(libraries ${library})
  if(NOT BUILD_SHARED_LIBS)
    list(APPEND libraries ${ARGN})
  endif()
  list(JOIN libraries " -l" libraries)
  configure_file(tools/cmake/shoal.pc.in ${name}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

install(TARGETS shoal EXPORT shoal-targets)
foreach(folder generator/include runtime/include ${SHOAL_OPERATIONS_INCLUDE_DIRS})
  install(DIRECTORY ${folder}/shoal TYPE INCLUDE)
endforeach()
install(FILES LICENSE TYPE DOC)
shoal_install_pkg_config(shoal shoal C++20 ${SHOAL_SYSTEM_LIBRARIES})

if(TARGET shoal_c)
  install(TARGETS shoal_c EXPORT shoal-targets)
  install(DIRECTORY bindings/c/include/shoal TYPE INCLUDE)
  install(FILES ${PROJECT_BINARY_DIR}/bindings/fortran/shoal.f90 DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/shoal)
  install(FILES bindings/fortran/target.cmake DESTINATION ${package_dir} RENAME shoal-fortran.cmake)
  shoal_install_pkg_config(shoal-c shoal_c C shoal ${SHOAL_SYSTEM_LIBRARIES} ${SHOAL_CXX_RUNTIME})
endif()

if(TARGET shoal_large)
  install(TARGETS shoal_large EXPORT shoal-targets)
  install(DIRECTORY bindings/large/include/shoal TYPE INCLUDE)
  shoal_install_pkg_config(shoal-large shoal_large C++20 shoal ${SHOAL_SYSTEM_LIBRARIES})
endif()

install(EXPORT shoal-targets NAMESPACE shoal:: DESTINATION ${package_dir})
# A project that asks for an earlier release builds with this one.
write_basic_package_version_file(shoal-config-version.cmake COMPATIBILITY SameMajorVersion)
configure_file(tools/cmake/shoal-config.cmake.in shoal-config.cmake @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/shoal-config.cmake ${PROJECT_BINARY_DIR}/shoal-config-version.cmake
        DESTINATION ${package_dir})

# In a file of its own, so that only those who ask for it need SUNDIALS.
if(TARGET shoal_sundials)
  install(TARGETS shoal_sundials EXPORT shoal-sundials-targets COMPONENT sundials)
  install(DIRECTORY bindings/sundials/include/shoal TYPE INCLUDE COMPONENT sundials)
  install(EXPORT shoal-sundials-targets NAMESPACE shoal:: DESTINATION ${package_dir} COMPONENT sundials)
endif()

if(SHOAL_BUILD_TOOLS)
  install(TARGETS shoal_command)
endif()
if(TARGET shoal_command_mpi)
  install(TARGETS shoal_command_mpi DESTINATION ${SHOAL_MODULE_DIR} COMPONENT mpi)
endif()
