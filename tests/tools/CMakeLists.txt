foreach(script gpu_check lint_families)
  add_test(NAME tools.${script} COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/${script}_test.py)
endforeach()
