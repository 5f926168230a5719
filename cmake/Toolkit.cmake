# Settings that every component shares, and the toolkit-shaped build folder.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_FLAGS_RELEASE -O2)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -ffunction-sections
                    -fdata-sections $<$<BOOL:${LOCKSTEP_WERROR}>:-Werror>)
add_link_options(-fuse-ld=lld -Wl,--gc-sections)
include_directories(${PROJECT_SOURCE_DIR}/src)

set(LOCKSTEP_BIN_DIR ${PROJECT_BINARY_DIR}/bin)
set(LOCKSTEP_LIB_DIR ${PROJECT_BINARY_DIR}/lib64)
file(MAKE_DIRECTORY ${LOCKSTEP_BIN_DIR} ${LOCKSTEP_LIB_DIR})
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/include ${PROJECT_BINARY_DIR}/include SYMBOLIC)

find_package(Threads REQUIRED)
find_package(LLVM 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22)

add_library(lockstep_llvm INTERFACE)
target_include_directories(lockstep_llvm SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
target_link_libraries(lockstep_llvm INTERFACE LLVM)

# The headers that users include.
add_library(lockstep_headers INTERFACE)
target_include_directories(lockstep_headers INTERFACE ${PROJECT_SOURCE_DIR}/include)

# lockstep_component(NAME dependency...): the static library lockstep_NAME, from every source
# file in and below the current folder.
function(lockstep_component name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  add_library(lockstep_${name} STATIC ${sources})
  target_link_libraries(lockstep_${name} PUBLIC ${ARGN})
endfunction()
