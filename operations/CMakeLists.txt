# A family is whatever its folder holds. Its reference and its tests are not part of the library.
file(GLOB sources CONFIGURE_DEPENDS */*.cpp)
list(FILTER sources EXCLUDE REGEX "(reference|_test)\\.cpp$")
file(GLOB public CONFIGURE_DEPENDS include */include)
set(SHOAL_OPERATIONS_INCLUDE_DIRS ${public} PARENT_SCOPE)

add_library(shoal_operations OBJECT all.cpp ${sources})
target_include_directories(shoal_operations PUBLIC . ${public})
target_link_libraries(shoal_operations PUBLIC shoal_generator)
