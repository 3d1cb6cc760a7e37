# Makes shoal::fortran. A module file belongs to one compiler, so each project builds its own from the source.
function(shoal_add_fortran source)
  add_library(shoal_fortran STATIC EXCLUDE_FROM_ALL "${source}")
  set(modules "${CMAKE_CURRENT_BINARY_DIR}/shoal-modules")
  # CMake refuses an imported target whose folder is still to be made.
  file(MAKE_DIRECTORY "${modules}")
  set_target_properties(shoal_fortran PROPERTIES Fortran_MODULE_DIRECTORY "${modules}" POSITION_INDEPENDENT_CODE ON)
  target_include_directories(shoal_fortran INTERFACE "${modules}")
  target_link_libraries(shoal_fortran PUBLIC shoal::c)
  # Imported, so that a library which links it can be exported.
  add_library(shoal::fortran INTERFACE IMPORTED GLOBAL)
  target_link_libraries(shoal::fortran INTERFACE shoal_fortran)
endfunction()
