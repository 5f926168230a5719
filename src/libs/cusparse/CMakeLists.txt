lockstep_forwarder(cusparse forwarder.cpp)
lockstep_library_module(cusparse)
target_include_directories(cusparse_module SYSTEM PRIVATE ${LOCKSTEP_TOOLS}/include/eigen3)
lockstep_table_exports()
