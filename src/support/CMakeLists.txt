add_custom_command(
  OUTPUT zh_CN.mo
  COMMAND ${LOCKSTEP_TOOLS}/bin/msgfmt --no-hash -o zh_CN.mo ${PROJECT_SOURCE_DIR}/po/zh_CN.po
  DEPENDS ${PROJECT_SOURCE_DIR}/po/zh_CN.po
  VERBATIM)
set_source_files_properties(catalogue.cpp PROPERTIES
                            OBJECT_DEPENDS ${CMAKE_CURRENT_BINARY_DIR}/zh_CN.mo
                            INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR})

file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
     ${PROJECT_SOURCE_DIR}/include/*)
list(FILTER headers EXCLUDE REGEX "^include/lockstep/")
list(TRANSFORM headers REPLACE "(.+)" "\"/\\1\",\n")
list(JOIN headers "" headers)
file(CONFIGURE OUTPUT public_headers.inc CONTENT "${headers}")
set_source_files_properties(library_files.cpp PROPERTIES
                            INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR})

# These go into users' programs too, and need no C++ library.
set(plain catalogue.cpp terminal.cpp)
add_library(lockstep_messages OBJECT ${plain})
target_compile_options(lockstep_messages PRIVATE -fno-exceptions)

file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp platform/*.cpp)
list(REMOVE_ITEM sources ${plain})
add_library(lockstep_support STATIC ${sources} $<TARGET_OBJECTS:lockstep_messages>)
lockstep_precompile(standard lockstep_support)
