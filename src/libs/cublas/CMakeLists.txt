lockstep_forwarder(cublas forwarder.cpp)
lockstep_forwarder(cublasLt light_forwarder.cpp)

lockstep_library_module(cublas private_openblas)
lockstep_table_exports()
