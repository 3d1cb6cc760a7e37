add_library(shoal_generator OBJECT
  block/in_block.cpp block/in_one_warp.cpp block/memory.cpp block/regions.cpp dense/dense.cpp dense/members.cpp
  emit/draft.cpp emit/emit.cpp emit/header.cpp emit/spelling.cpp method/choose.cpp method/config.cpp
  problem/checked.cpp problem/field.cpp problem/problem.cpp problem/signature.cpp problem/text.cpp
  problem/user_source.cpp spectral/in_groups.cpp spectral/memory.cpp team/in_team.cpp team/needs.cpp team/tiles.cpp target.cpp)

file(GLOB tables CONFIGURE_DEPENDS tuning/tuned/*.txt)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${tables})
set(shipped "")
foreach(table IN LISTS tables)
  file(READ ${table} text)
  string(APPEND shipped "${text}\n")
endforeach()
configure_file(tuning/shipped_tuning.cpp.in shipped_tuning.cpp @ONLY)
target_sources(shoal_generator PRIVATE tuning/decide.cpp tuning/tuning.cpp ${CMAKE_CURRENT_BINARY_DIR}/shipped_tuning.cpp)

target_include_directories(shoal_generator PUBLIC . include)
target_link_libraries(shoal_generator PUBLIC fmt::fmt-header-only PRIVATE shoal_templates)
