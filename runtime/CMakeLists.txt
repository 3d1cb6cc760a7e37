add_library(shoal_runtime OBJECT
  cuda/cuda_backend.cpp cuda/cuda_driver.cpp cuda/cuda_handover.cpp cuda/cuda_reach.cpp cuda/cuda_store.cpp
  cuda/cuda_workspace.cpp cuda/nvrtc_compiler.cpp cuda/nvrtc_library.cpp
  host/fibres.cpp host/host_backend.cpp host/host_compiler.cpp host/temporary_folder.cpp
  kernels/binaries.cpp kernels/recorder.cpp kernels/settings.cpp kernels/tuning_files.cpp
  plan/background.cpp plan/buffer.cpp plan/check_arguments.cpp plan/contract.cpp plan/engine.cpp
  plan/engine_state.cpp plan/footprint.cpp plan/launch_systems.cpp plan/launch_turns.cpp plan/mixture.cpp
  plan/plan.cpp
  group/batch.cpp group/blas.cpp group/cuda_port.cpp group/group.cpp group/host_port.cpp
  group/large_gemm.cpp group/matrix_pieces.cpp group/members.cpp group/operand_transfer.cpp group/pipeline.cpp
  group/sweep.cpp free_memory.cpp shared_library.cpp)
target_include_directories(shoal_runtime PUBLIC . include)
target_include_directories(shoal_runtime SYSTEM PRIVATE ${SHOAL_CUDA_INCLUDE_DIR} ${SHOAL_NVRTC_INCLUDE_DIR})
target_link_libraries(shoal_runtime PUBLIC shoal_cache shoal_generator shoal_operations shoal_templates)
set_property(SOURCE plan/engine.cpp PROPERTY COMPILE_DEFINITIONS SHOAL_VERSION="${PROJECT_VERSION}")
set_property(SOURCE cuda/nvrtc_library.cpp group/blas.cpp
             PROPERTY COMPILE_DEFINITIONS SHOAL_BUILD_NVRTC="${SHOAL_NVRTC_LIBRARY}")
# Every shuffle of a host kernel passes through it, so unoptimised it would take most of a test's time.
set_property(SOURCE host/fibres.cpp PROPERTY COMPILE_OPTIONS -O2)
set_property(SOURCE host/host_compiler.cpp PROPERTY COMPILE_DEFINITIONS SHOAL_BUILD_CXX="${CMAKE_CXX_COMPILER}")

set(objects $<TARGET_OBJECTS:shoal_cache> $<TARGET_OBJECTS:shoal_generator> $<TARGET_OBJECTS:shoal_operations>
            $<TARGET_OBJECTS:shoal_runtime> $<TARGET_OBJECTS:shoal_templates>)
add_library(shoal ${objects})
add_library(shoal::shoal ALIAS shoal)
shoal_library(shoal)
target_compile_features(shoal PUBLIC cxx_std_20)
foreach(folder ${PROJECT_SOURCE_DIR}/generator/include ${SHOAL_OPERATIONS_INCLUDE_DIRS})
  target_include_directories(shoal INTERFACE $<BUILD_INTERFACE:${folder}>)
endforeach()
target_link_libraries(shoal PRIVATE ${SHOAL_SYSTEM_LIBRARIES})

# The library with its private headers and symbols, for Shoal's own tools and tests.
add_library(shoal_internal INTERFACE)
if(BUILD_SHARED_LIBS)
  add_library(shoal_whole STATIC EXCLUDE_FROM_ALL ${objects})
  target_link_libraries(shoal_whole PRIVATE ${SHOAL_SYSTEM_LIBRARIES})
  target_link_libraries(shoal_internal INTERFACE shoal_whole)
else()
  target_link_libraries(shoal_internal INTERFACE shoal)
endif()
target_link_libraries(shoal_internal INTERFACE shoal_runtime Threads::Threads)
