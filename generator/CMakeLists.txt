add_library(shoal_generator OBJECT choose.cpp config.cpp emit.cpp problem.cpp target.cpp text.cpp tiles.cpp)
target_include_directories(shoal_generator PUBLIC . include)
target_link_libraries(shoal_generator PUBLIC fmt::fmt-header-only)
