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
# cuSOLVER and cuSOLVERMp are opened at run time too, first from where tools/setup has put them, if it has.
if(NOT DEFINED SHOAL_SOLVER_DIR AND EXISTS ${PROJECT_SOURCE_DIR}/build/solvers)
  set(SHOAL_SOLVER_DIR ${PROJECT_SOURCE_DIR}/build/solvers/nvidia/cu13/lib)
endif()
# Only for the benchmark's direct calls, and to learn whether its tests can run.
find_library(SHOAL_CUSOLVERMP_LIBRARY libcusolverMp.so.0 HINTS ${SHOAL_SOLVER_DIR} ${cuda_roots} PATH_SUFFIXES lib64 lib)

# No library links MPI. It is for the command's module, the examples and the tests.
if(SHOAL_BUILD_TOOLS)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI QUIET COMPONENTS CXX)
  if(NOT MPI_FOUND)
    message(STATUS "MPI not found: its examples are not built, and mpirun cannot spread the command")
  else()
    # Only to learn whether its tests can run.
    find_library(SHOAL_SCALAPACK NAMES scalapack-openmpi scalapack-mpich scalapack)
  endif()
endif()

# By name, so that an installed package needs no find_package, and serves a project that enables only Fortran.
set(SHOAL_SYSTEM_LIBRARIES pthread ${CMAKE_DL_LIBS})

# The one dependency that users see. A project that includes Shoal may have brought its own.
if(SHOAL_BUILD_SUNDIALS AND NOT TARGET SUNDIALS::core)
  find_package(SUNDIALS 7...<8 CONFIG QUIET HINTS ${PROJECT_SOURCE_DIR}/build/sundials)
  if(NOT SUNDIALS_FOUND)
    message(STATUS "SUNDIALS 7 not found: its matrix and solver are not built")
    set(SHOAL_BUILD_SUNDIALS OFF)
  endif()
endif()
