lockstep_forwarder(nccl forwarder.cpp)
lockstep_library_module(nccl)
lockstep_table_exports()
