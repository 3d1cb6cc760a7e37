find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

# Everything but the command line's grammar, so that tests can call it.
add_library(shoal_command_core STATIC
  assembly_file.cpp cache.cpp cache_folder.cpp chosen_kernel.cpp contest.cpp devices.cpp doctor.cpp emit.cpp
  examine_devices.cpp examine_libraries.cpp examine_settings.cpp examine_tuning.cpp explain.cpp input_file.cpp
  interruption.cpp job.cpp large_grid.cpp large_pipeline.cpp large_system.cpp launcher.cpp manifest.cpp mtx.cpp
  outputs.cpp pipeline.cpp progress.cpp report.cpp solve.cpp tune.cpp warm.cpp word_lines.cpp)
target_include_directories(shoal_command_core SYSTEM PRIVATE ${SHOAL_CUDA_INCLUDE_DIR})
target_include_directories(shoal_command_core PUBLIC .)
target_link_libraries(shoal_command_core PUBLIC shoal_large_internal shoal_workload fmt::fmt-header-only
                                                nlohmann_json::nlohmann_json)

add_executable(shoal_command main.cpp)
set_target_properties(shoal_command PROPERTIES OUTPUT_NAME shoal)
target_link_libraries(shoal_command PRIVATE shoal_command_core CLI11::CLI11)

# The command opens MPI through a module, so that it starts on a machine with none. From the command, the
# module is at the same relative path in the build as in an install.
set(SHOAL_MODULE_DIR ${CMAKE_INSTALL_LIBDIR}/shoal)
set(SHOAL_MODULE_DIR ${SHOAL_MODULE_DIR} PARENT_SCOPE)
file(RELATIVE_PATH module_dir ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/shoal)
target_compile_definitions(shoal_command_core PRIVATE SHOAL_MPI_MODULE="${module_dir}/mpi.so")
if(MPI_FOUND)
  add_library(shoal_command_mpi MODULE mpi_module.cpp)
  target_include_directories(shoal_command_mpi PRIVATE $<TARGET_PROPERTY:shoal_large,INTERFACE_INCLUDE_DIRECTORIES>)
  target_link_libraries(shoal_command_mpi PRIVATE MPI::MPI_CXX)
  set_target_properties(shoal_command_mpi PROPERTIES PREFIX "" OUTPUT_NAME mpi INSTALL_RPATH_USE_LINK_PATH ON
                        LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${module_dir})
  add_dependencies(shoal_command shoal_command_mpi)
endif()
