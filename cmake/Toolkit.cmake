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

add_compile_options(-fPIC -fsigned-char -Wall -Wextra -Wno-missing-field-initializers -ffunction-sections
                    -fdata-sections -ffile-prefix-map=${PROJECT_SOURCE_DIR}/=
                    -ffile-prefix-map=${PROJECT_BINARY_DIR}/= $<$<BOOL:${LOCKSTEP_WERROR}>:-Werror>)
# Without --no-gnu-unique, the loader would merge some variables of our C++ library with the program's.
add_link_options(-fuse-ld=lld -static-libstdc++ -pthread
  LINKER:--gc-sections,--as-needed,--no-gnu-unique,--strip-debug,-ldl,-lrt
  $<$<NOT:$<BOOL:$<TARGET_PROPERTY:HAS_CXX_LIBRARY>>>:LINKER:--exclude-libs=libstdc++.a>)
# Ahead of libgcc_s, which on an old machine lacks the functions for half floats.
link_libraries(-lgcc)
include_directories(${PROJECT_SOURCE_DIR}/src)
add_compile_definitions(LOCKSTEP_OWN_CODE)

set(LOCKSTEP_BIN_DIR ${PROJECT_BINARY_DIR}/bin)
set(LOCKSTEP_LIB_DIR ${PROJECT_BINARY_DIR}/lib64)
file(MAKE_DIRECTORY ${LOCKSTEP_BIN_DIR} ${LOCKSTEP_LIB_DIR})

# A copy, because programs find the toolkit by the path of its headers, and gcc resolves links.
file(GLOB_RECURSE public_headers CONFIGURE_DEPENDS include/*)
add_custom_command(
  OUTPUT headers-copied
  COMMAND rm -rf include
  COMMAND cp -r ${PROJECT_SOURCE_DIR}/include .
  COMMAND touch headers-copied
  DEPENDS ${public_headers}
  VERBATIM)
add_custom_target(headers ALL DEPENDS headers-copied)

include(cmake/Llvm.cmake)
# Eigen, Boost, nlohmann's JSON, xxHash and Open MPI are only headers, for any processor.
add_compile_options(-idirafter${LOCKSTEP_TOOLS}/include)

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

# lockstep_link_name(NAME TARGET): lib64/libNAME.a, which builds link as they would NVIDIA's shared library.
# So it also brings what libNAME_static.a needs of a glibc before 2.34.
function(lockstep_link_name name target)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name}_static
                                             ARCHIVE_OUTPUT_DIRECTORY ${LOCKSTEP_LIB_DIR})
  file(CONFIGURE OUTPUT ${LOCKSTEP_LIB_DIR}/lib${name}.a
       CONTENT "INPUT(lib${name}_static.a -ldl -lpthread)\n")
endfunction()

# lockstep_sealed_object(FILE EXPORTED library...): one object with the first library, and what that
# uses of the others and of the C++ library. It links into any program, and exports only those patterns.
function(lockstep_sealed_object file exported first)
  list(TRANSFORM exported PREPEND --keep-global-symbol=)
  list(TRANSFORM ARGN REPLACE "(.+)" "$<TARGET_FILE:\\1>" OUTPUT_VARIABLE others)
  if(NOT LOCKSTEP_TSAN)  # The sanitizer must see the guards of static variables.
    list(APPEND others ${LOCKSTEP_GCC}/libstdc++.a)
  endif()
  add_custom_command(
    OUTPUT ${file}
    COMMAND ${LOCKSTEP_TOOLS}/bin/ld.lld -r --force-group-allocation --no-gnu-unique -o ${file}
            --whole-archive $<TARGET_FILE:${first}> --no-whole-archive ${others}
    COMMAND ${LOCKSTEP_TOOLS}/bin/llvm-objcopy --strip-debug --wildcard ${exported} ${file}
    DEPENDS ${first} ${ARGN}
    VERBATIM)
endfunction()
