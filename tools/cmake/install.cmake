include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/shoal)

install(TARGETS shoal EXPORT shoal-targets)
install(DIRECTORY generator/include/shoal runtime/include/shoal TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)

install(EXPORT shoal-targets NAMESPACE shoal:: DESTINATION ${package_dir})
write_basic_package_version_file(shoal-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES tools/cmake/shoal-config.cmake ${PROJECT_BINARY_DIR}/shoal-config-version.cmake
        DESTINATION ${package_dir})

if(SHOAL_BUILD_TOOLS)
  # Relative to the command, so that the prefix can be moved.
  file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
  set_property(TARGET shoal_command APPEND PROPERTY INSTALL_RPATH "$ORIGIN/${bin_to_lib}")
  install(TARGETS shoal_command)
endif()
