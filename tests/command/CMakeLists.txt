add_library(shoal_command_test_files STATIC files.cpp)
target_link_libraries(shoal_command_test_files PUBLIC shoal_command_core)

shoal_test(command_parts SOURCES job_test.cpp manifest_test.cpp mtx_test.cpp npy_test.cpp residual_test.cpp
           LIBRARIES shoal_command_test_files)
shoal_test(command BOTH_BACK_ENDS SOURCES chunks_test.cpp solve_test.cpp usage_test.cpp workspace.cpp
           LIBRARIES shoal_command_test_files)
add_dependencies(test_command shoal_command)
