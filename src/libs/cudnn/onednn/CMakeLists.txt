set(tools ${CMAKE_SOURCE_DIR}/build/tools/onednn)
execute_process(COMMAND ${CMAKE_SOURCE_DIR}/scripts/install-tools onednn COMMAND_ERROR_IS_FATAL ANY)

# oneDNN needs a newer C++ library than most machines have. So it gets the parts that it names from
# ours, in a file of another name. The loader insists on the names of their versions too.
set(original ${tools}/lib/libdnnl.so.3)
execute_process(COMMAND ${LOCKSTEP_TOOLS}/bin/llvm-nm --dynamic --undefined-only -j ${original}
                OUTPUT_VARIABLE needs COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "[^\n]+@(GLIBCXX|CXXABI)[^\n]+" needs "${needs}")
list(TRANSFORM needs REPLACE "@.*" "" OUTPUT_VARIABLE symbols)
list(TRANSFORM needs REPLACE ".*@(.*)" "\\1 {}" OUTPUT_VARIABLE versions)
list(REMOVE_DUPLICATES versions)
file(CONFIGURE OUTPUT versions.map CONTENT "${versions};\n")
list(TRANSFORM symbols PREPEND LINKER:--undefined=)
add_library(onednn_cxx SHARED ${PROJECT_BINARY_DIR}/nothing.cpp)
target_link_options(onednn_cxx PRIVATE ${symbols}
                    LINKER:-Bsymbolic,--version-script=${CMAKE_CURRENT_BINARY_DIR}/versions.map)
set_target_properties(onednn_cxx PROPERTIES OUTPUT_NAME lockstep-onednn-cxx HAS_CXX_LIBRARY ON
                                            LIBRARY_OUTPUT_DIRECTORY ${LOCKSTEP_LIB_DIR})

set(copy ${LOCKSTEP_LIB_DIR}/liblockstep-onednn.so)
add_custom_command(
  OUTPUT ${copy}
  COMMAND ${tools}/bin/patchelf --set-soname liblockstep-onednn.so --output ${copy}
          --replace-needed libstdc++.so.6 liblockstep-onednn-cxx.so ${original}
  DEPENDS ${original} onednn_cxx
  VERBATIM)

add_library(onednn STATIC convolution.cpp ${copy})
target_include_directories(onednn SYSTEM PRIVATE ${tools}/include)
target_link_libraries(onednn PRIVATE lockstep_libs INTERFACE ${copy})
target_compile_definitions(onednn INTERFACE LOCKSTEP_HAS_ONEDNN)
