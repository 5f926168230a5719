# The debugger's stacks are x86-64's.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp code/*.cpp)
  lockstep_tool(debug ${sources})
  # gdb's `step` enters every function that has lines.
  target_compile_options(lockstep-debug PRIVATE -g0)
endif()

set(shared ${PROJECT_BINARY_DIR}/share/lockstep)
file(MAKE_DIRECTORY ${shared})
foreach(folder gdb editors)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${folder} ${shared}/${folder} SYMBOLIC)
endforeach()
file(CREATE_LINK ${PROJECT_BINARY_DIR}/src/support/zh_CN.mo ${shared}/zh_CN.mo SYMBOLIC)
