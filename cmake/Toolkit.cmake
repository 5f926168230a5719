# Settings that every component shares, and the toolkit-shaped build folder.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_FLAGS_RELEASE -O2)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
# Neighbouring files share most of their templates, which a batch compiles only once.
option(CMAKE_UNITY_BUILD "Compile source files in batches" ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 16)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

add_compile_options(-fPIC -Wall -Wextra -Wno-missing-field-initializers -ffunction-sections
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

include(cmake/Precompiled.cmake)

# lockstep_component(NAME HEADERS dependency...): the static library lockstep_NAME, from every source
# file in and below the current folder. HEADERS names its precompiled header.
function(lockstep_component name headers)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  add_library(lockstep_${name} STATIC ${sources})
  lockstep_precompile(${headers} lockstep_${name})
  target_link_libraries(lockstep_${name} PUBLIC ${ARGN})
endfunction()

# For the device and the compiler inside it, whose functions the tools' modules call.
function(lockstep_export)
  set_target_properties(${ARGN} PROPERTIES CXX_VISIBILITY_PRESET default)
endfunction()
