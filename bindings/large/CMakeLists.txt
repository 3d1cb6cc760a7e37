# The readers of files are compiled with the binding, which is quicker than by themselves.
add_library(shoal_large_objects OBJECT ${SHOAL_FILES_SOURCES}
  agreement.cpp checks.cpp cholesky.cpp cusolver.cpp cusolver_mp.cpp elements.cpp fortran_call.cpp gpu_library.cpp
  gpu_store.cpp host_routines.cpp host_store.cpp libraries.cpp lu.cpp matrix.cpp matrix_file.cpp part.cpp qr.cpp site.cpp
  spectral.cpp transfer.cpp)
target_include_directories(shoal_large_objects PUBLIC include ${PROJECT_SOURCE_DIR}/files)
target_include_directories(shoal_large_objects SYSTEM PRIVATE ${SHOAL_CUDA_INCLUDE_DIR})
target_link_libraries(shoal_large_objects PUBLIC shoal_internal)
target_compile_definitions(shoal_large_objects PRIVATE SHOAL_BUILD_NVRTC="${SHOAL_NVRTC_LIBRARY}"
                                                       SHOAL_BUILD_SOLVERS="${SHOAL_SOLVER_DIR}")
set_target_properties(shoal_large_objects PROPERTIES UNITY_BUILD_BATCH_SIZE 0)

set(objects $<TARGET_OBJECTS:shoal_large_objects>)
add_library(shoal_large ${objects})
add_library(shoal::large ALIAS shoal_large)
shoal_library(shoal_large)
target_link_libraries(shoal_large PUBLIC shoal::shoal)
set_target_properties(shoal_large PROPERTIES EXPORT_NAME large INSTALL_RPATH "$ORIGIN")

# The binding with the readers of files, for Shoal's own tools and tests.
add_library(shoal_large_internal INTERFACE)
if(BUILD_SHARED_LIBS)
  # The shared core does not export its loader of libraries or its driver.
  target_link_libraries(shoal_large PRIVATE shoal_whole)
  add_library(shoal_large_whole STATIC EXCLUDE_FROM_ALL ${objects})
  target_link_libraries(shoal_large_whole PRIVATE shoal_whole)
  target_link_libraries(shoal_large_internal INTERFACE shoal_large_whole)
else()
  target_link_libraries(shoal_large_internal INTERFACE shoal_large)
endif()
target_link_libraries(shoal_large_internal INTERFACE shoal_large_objects)
