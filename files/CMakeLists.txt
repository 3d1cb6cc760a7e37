set(sources array.cpp dtype.cpp npy.cpp output_file.cpp)
list(TRANSFORM sources PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
set(SHOAL_FILES_SOURCES ${sources} PARENT_SCOPE)
