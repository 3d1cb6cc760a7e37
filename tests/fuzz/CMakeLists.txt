option(SHOAL_FUZZ "Build the libFuzzer targets; the fuzz preset has the compiler and flags that they need" OFF)

shoal_test(fuzz_seeds SOURCES parsers.cpp seeds_test.cpp LIBRARIES shoal_command_core)
target_include_directories(test_fuzz_seeds SYSTEM PRIVATE ${SHOAL_XXHASH_INCLUDE_DIR})
file(GLOB_RECURSE seeds CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/seeds seeds/good-* seeds/bad-*)
foreach(seed ${seeds})
  configure_file(seeds/${seed} ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/fuzz-seeds/${seed} COPYONLY)
endforeach()

if(NOT SHOAL_FUZZ)
  # So that every build compiles the entry point, and the lint sees it.
  add_library(shoal_fuzz_entry OBJECT fuzzer.cpp)
  target_compile_definitions(shoal_fuzz_entry PRIVATE SHOAL_PARSER=problem)
  return()
endif()

# The parsers' own files, so that the rest of the library need not be instrumented.
set(command_files manifest.cpp mtx.cpp word_lines.cpp)
list(TRANSFORM command_files PREPEND ${PROJECT_SOURCE_DIR}/tools/command/)
add_library(shoal_fuzzed STATIC parsers.cpp ${command_files} ${SHOAL_FILES_SOURCES} ${PROJECT_SOURCE_DIR}/cache/entry.cpp)
target_include_directories(shoal_fuzzed PRIVATE ${PROJECT_SOURCE_DIR}/cache ${PROJECT_SOURCE_DIR}/files
                                                ${PROJECT_SOURCE_DIR}/tools/command)
target_include_directories(shoal_fuzzed SYSTEM PRIVATE ${SHOAL_XXHASH_INCLUDE_DIR})
target_compile_definitions(shoal_fuzzed PRIVATE XXH_INLINE_ALL=)
target_link_libraries(shoal_fuzzed PRIVATE shoal_generator shoal_operations shoal_templates)

add_custom_target(fuzzers)
foreach(parser problem manifest npy mtx entry tuning)
  add_executable(fuzz_${parser} fuzzer.cpp)
  target_compile_definitions(fuzz_${parser} PRIVATE SHOAL_PARSER=${parser})
  target_link_libraries(fuzz_${parser} PRIVATE shoal_fuzzed -fsanitize=fuzzer)
  add_dependencies(fuzzers fuzz_${parser})
endforeach()
