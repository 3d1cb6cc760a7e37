find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(nanobind CONFIG REQUIRED HINTS ${Python_SITELIB})

nanobind_add_module(shoal_python NB_DOMAIN shoal NB_SUPPRESS_WARNINGS core.cpp large.cpp)
target_link_libraries(shoal_python PRIVATE shoal::large)
target_link_options(shoal_python PRIVATE LINKER:--exclude-libs,ALL)
target_sources(shoal_python PRIVATE launch.cpp xla.cpp)
target_compile_options(nanobind-static PRIVATE -w)

# The library opens NVRTC and cuSOLVER from inside this module, so these are searched: NVIDIA's wheels for
# CUDA 13 and 12, then a toolkit.
set_target_properties(shoal_python PROPERTIES OUTPUT_NAME _core
  INSTALL_RPATH "$ORIGIN/../nvidia/cu13/lib;$ORIGIN/../nvidia/cuda_nvrtc/lib;$ORIGIN/../nvidia/cusolver/lib;/usr/local/cuda/lib64")
install(TARGETS shoal_python DESTINATION shoal COMPONENT python)
