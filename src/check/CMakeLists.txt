# The command line reads the options too, to refuse bad ones before it builds.
add_library(lockstep_check_options STATIC options.cpp)
target_link_libraries(lockstep_check_options PUBLIC lockstep_support)

# Nothing in the device names the checker, which announces itself. So all its objects go in.
file(GLOB sources CONFIGURE_DEPENDS *.cpp hooks/*.cpp)
list(FILTER sources EXCLUDE REGEX "options.cpp$")
add_library(lockstep_check OBJECT ${sources})
target_link_libraries(lockstep_check PUBLIC lockstep_headers lockstep_llvm)
# A wide load of fields that were just stored one by one stalls, on every access of a kernel.
set_source_files_properties(kernel_access.cpp PROPERTIES COMPILE_OPTIONS -fno-slp-vectorize)
target_link_libraries(cpu_device PRIVATE lockstep_check lockstep_check_options)
