# `cmake --install` copies the toolkit-shaped part of the build folder. Nothing in it names its own
# place, so the copy may be moved.

# bin/nvcc and include/cuda.h do not belong in a prefix that other software shares.
if(CMAKE_INSTALL_PREFIX_INITIALIZED_TO_DEFAULT OR CMAKE_INSTALL_PREFIX STREQUAL "/usr/local")
  set_property(CACHE CMAKE_INSTALL_PREFIX PROPERTY VALUE /opt/lockstep)
endif()

# For `lockstep install-cccl`.
foreach(file scripts/install-cccl scripts/messages.sh po/zh_CN.po)
  cmake_path(GET file PARENT_PATH folder)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/libexec/${folder})
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${file} ${PROJECT_BINARY_DIR}/libexec/${file} SYMBOLIC)
endforeach()

# lockstep_install(COMPONENT folder...)
function(lockstep_install component)
  install(CODE "include([[${CMAKE_CURRENT_FUNCTION_LIST_DIR}/CopyToolkit.cmake]])
                copy_toolkit([[${PROJECT_BINARY_DIR}]] ${ARGN})"
          COMPONENT ${component})
endfunction()

lockstep_install(toolkit bin include lib64 libexec nvvm share targets)
install(DIRECTORY docs examples DESTINATION share/doc/lockstep COMPONENT toolkit
        PATTERN __pycache__ EXCLUDE)
file(GLOB top_pages README*.md CHANGELOG.md CONTRIBUTING.md LICENSE)
install(FILES ${top_pages} DESTINATION share/doc/lockstep COMPONENT toolkit)

# These headers are not ours to hand on, so packages leave this component out.
lockstep_install(cccl cccl)
