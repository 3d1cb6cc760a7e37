shoal_test(sundials BOTH_BACK_ENDS SOURCES blocks_test.cpp robertson_test.cpp
           LIBRARIES shoal::sundials SUNDIALS::arkode SUNDIALS::cvode SUNDIALS::ida SUNDIALS::kinsol)
