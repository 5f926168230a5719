# A profile is made in three places: the CPU device counts and times kernels, a library around the
# driver records the timeline, and `lockstep profile` draws the conclusions.

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS show/page.html show/page.css
                                       show/page.js)
foreach(part html css js)
  file(READ show/page.${part} ${part})
endforeach()
string(CONFIGURE "${html}" page @ONLY)
file(CONFIGURE OUTPUT page.inc CONTENT "R\"page(@page@)page\"" @ONLY)

file(GLOB sources CONFIGURE_DEPENDS *.cpp advice/*.cpp model/*.cpp show/*.cpp)
add_library(lockstep_profile STATIC ${sources})
target_include_directories(lockstep_profile PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(lockstep_profile PUBLIC lockstep_ptx lockstep_support)

file(GLOB sources CONFIGURE_DEPENDS kernels/*.cpp timing/*.cpp simulation/*.cpp)
lockstep_tool(profile ${sources})
target_link_libraries(lockstep-profile PRIVATE lockstep_profile)

file(GLOB sources CONFIGURE_DEPENDS timeline/*.cpp)
add_library(lockstep-timeline MODULE ${sources})
target_link_libraries(lockstep-timeline PRIVATE lockstep_profile lockstep_headers lockstep_lines)
set_target_properties(lockstep-timeline PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${LOCKSTEP_LIB_DIR}
                                                   BUILD_RPATH $ORIGIN)
lockstep_precompile(standard lockstep_profile lockstep-timeline)
