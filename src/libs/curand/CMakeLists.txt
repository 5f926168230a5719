lockstep_forwarder(curand forwarder.cpp)

# Boost has the initial numbers of Joe and Kuo as a header, so nothing of it is needed at run time.
find_path(LOCKSTEP_SOBOL boost/random/detail/sobol_table.hpp REQUIRED)
lockstep_library_module(curand)
target_include_directories(curand_module SYSTEM PRIVATE ${LOCKSTEP_SOBOL})
