# Read before the dependencies are looked for, when pip builds a wheel.

# The prefixes include the build's site-packages, where NVIDIA's wheels put their headers.
list(TRANSFORM CMAKE_PREFIX_PATH APPEND /nvidia/cu13 OUTPUT_VARIABLE CUDAToolkit_ROOT)
# A wheel must hold no path into that temporary folder. The loader finds NVRTC by name.
set(SHOAL_NVRTC_LIBRARY libnvrtc.so.13)
set(SHOAL_SOLVER_DIR "")
