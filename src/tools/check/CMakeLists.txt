# The command line reads the options too, to refuse bad ones before it builds.
add_library(lockstep_check_options STATIC report/options.cpp)
target_link_libraries(lockstep_check_options PUBLIC lockstep_support)
lockstep_precompile(standard lockstep_check_options)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "options.cpp$")
lockstep_tool(check ${sources})
target_link_libraries(lockstep-check PRIVATE lockstep_check_options lockstep_lines)
# A wide load of fields that were just stored one by one stalls, on every access of a kernel.
set_source_files_properties(kernel/access.cpp PROPERTIES COMPILE_OPTIONS -fno-slp-vectorize)
