# Everything here is private to the build: fmt and xxHash are used as headers, and NVRTC and the driver
# are opened at run time.
find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_path(SHOAL_XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

# tools/setup fills build/cuda only where no toolkit fits the machine, so it comes before them.
set(cuda_roots ${CUDAToolkit_ROOT} ${PROJECT_SOURCE_DIR}/build/cuda ENV CUDA_HOME ENV CUDA_PATH /usr/local/cuda)
find_path(SHOAL_CUDA_INCLUDE_DIR cuda.h HINTS ${cuda_roots} PATH_SUFFIXES include REQUIRED)
find_path(SHOAL_NVRTC_INCLUDE_DIR nvrtc.h HINTS ${cuda_roots} PATH_SUFFIXES include REQUIRED)
find_library(SHOAL_NVRTC_LIBRARY NAMES libnvrtc.so.13 libnvrtc.so.12 NAMES_PER_DIR
             HINTS ${cuda_roots} PATH_SUFFIXES lib64 lib)
