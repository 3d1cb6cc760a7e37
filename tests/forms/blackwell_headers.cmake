# From sm_100 on, nvcc has another optimiser. Emitted headers must keep their systems in registers with it too.
function(emit name)
  execute_process(COMMAND ${SHOAL} emit --header --name ${name} ${ARGN} OUTPUT_FILE ${name}.cuh COMMAND_ERROR_IS_FATAL ANY)
endfunction()

emit(lu --lanes 1 gesv f64 n=7)
emit(inverse inverse f64 n=12)
emit(cholesky posv f64 n=20)
emit(qr gels f64 m=32 n=8)
execute_process(COMMAND ${NVCC} -std=c++17 -arch=sm_120 -cubin -Xptxas -v -I. ${CMAKE_CURRENT_LIST_DIR}/blackwell_headers.cu
                ERROR_VARIABLE log ECHO_ERROR_VARIABLE RESULT_VARIABLE status)
if(status OR NOT log MATCHES " 0 bytes stack frame" OR log MATCHES " [1-9][0-9]* bytes stack frame")
  message(FATAL_ERROR "A kernel has a stack frame, or did not compile")
endif()
