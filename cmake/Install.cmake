# `cmake --install` copies the toolkit-shaped part of the build folder. Nothing in it names its own
# place, so the copy may be moved.

set(CMAKE_INSTALL_MESSAGE NEVER)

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
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/doc/lockstep)
file(GLOB pages docs examples *.md LICENSE)
foreach(page ${pages})
  cmake_path(GET page FILENAME name)
  file(CREATE_LINK ${page} ${PROJECT_BINARY_DIR}/share/doc/lockstep/${name} SYMBOLIC)
endforeach()

# What THIRD-PARTY.md promises.
set(licences share/doc/lockstep/licences)
foreach(name eigen libboost-headers llvmdev nlohmann_json openblas openmpi xxhash zlib zstd)
  install(DIRECTORY ${LOCKSTEP_TOOLS}/licences/${name} DESTINATION ${licences} COMPONENT toolkit)
endforeach()
if(TARGET onednn)
  install(DIRECTORY ${LOCKSTEP_TOOLS}/../onednn/licences/onednn DESTINATION ${licences} COMPONENT toolkit)
endif()
install(DIRECTORY ${CMAKE_SYSROOT}/usr/share/licenses/glibc DESTINATION ${licences} COMPONENT toolkit)
install(FILES ${LOCKSTEP_TOOLS}/share/licenses/libstdc++/RUNTIME.LIBRARY.EXCEPTION
              ${LOCKSTEP_TOOLS}/licences/binutils/COPYING3 DESTINATION ${licences}/gcc COMPONENT toolkit)

# These headers are not ours to hand on, so wheels leave this component out.
lockstep_install(cccl cccl)
