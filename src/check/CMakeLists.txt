# The command line reads the options too, to refuse bad ones before it builds.
add_library(lockstep_check_options STATIC options.cpp)
target_link_libraries(lockstep_check_options PUBLIC lockstep_support)

# Nothing in the device names the checker, which announces itself. So all its objects go in.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "options.cpp$")
add_library(lockstep_check OBJECT ${sources})
target_link_libraries(lockstep_check PUBLIC lockstep_headers lockstep_llvm)
target_link_libraries(cpu_device PRIVATE lockstep_check lockstep_check_options)
