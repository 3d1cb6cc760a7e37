add_library(shoal_c batched_call.cpp batched_products.cpp batched_solvers.cpp buffers.cpp given.cpp group.cpp handle.cpp
                    operands.cpp plans.cpp status.cpp)
shoal_binding(c)
# Its arguments grow without breaking compiled programs.
set_property(TARGET shoal_c PROPERTY SOVERSION ${PROJECT_VERSION_MAJOR})
