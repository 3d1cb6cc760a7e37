# Each operations/FAMILY/reference.cpp defines shoal::reference::FAMILY::instance().
file(GLOB references CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/operations/*/reference.cpp)
foreach(file ${references})
  cmake_path(GET file PARENT_PATH folder)
  cmake_path(GET folder FILENAME family)
  list(APPEND families ${family})
  string(APPEND declarations "namespace ${family} {\nconst Reference& instance();\n}\n")
  string(APPEND entries "{\"${family}\", &${family}::instance()}, ")
endforeach()
configure_file(families.cpp.in families.cpp @ONLY)
set(SHOAL_FAMILIES ${families} PARENT_SCOPE)

add_library(shoal_reference STATIC elements.cpp matrix.cpp random.cpp ratios.cpp reference.cpp
                                   ${CMAKE_CURRENT_BINARY_DIR}/families.cpp ${references})
target_include_directories(shoal_reference PUBLIC .)
# Unoptimised, making and judging the systems costs more than solving them.
target_compile_options(shoal_reference PRIVATE $<$<CONFIG:Debug>:-O1> -fno-sanitize=undefined)
target_link_libraries(shoal_reference PUBLIC shoal_internal)
