# Writes SYMBOL.c, a table of the files that match the patterns, each under its path with a leading
# "kernels/" turned into KERNEL_PREFIX.
function(hone_embed symbol kernel_prefix)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${ARGN})
  list(JOIN files "|" joined)
  # Its text changes when a file goes, which no time stamp shows.
  file(CONFIGURE OUTPUT ${symbol}.list CONTENT "${joined}")
  add_custom_command(OUTPUT ${symbol}.c
    COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DFILES=${joined} -DSYMBOL=${symbol}
            -DKERNEL_PREFIX=${kernel_prefix} -P ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
    DEPENDS ${files} ${PROJECT_BINARY_DIR}/${symbol}.list cmake/embed.cmake VERBATIM)
endfunction()

# Makes the object library hone_SYMBOL, whose table holds one built program.
function(hone_embed_program symbol program)
  add_custom_command(OUTPUT ${symbol}.c BYPRODUCTS ${symbol}.bin
    COMMAND ${CMAKE_OBJCOPY} --strip-all $<TARGET_FILE:${program}> ${symbol}.bin
    COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_BINARY_DIR} -DFILES=${symbol}.bin -DSYMBOL=${symbol}
            -P ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
    DEPENDS ${program} cmake/embed.cmake VERBATIM)
  add_library(hone_${symbol} OBJECT ${PROJECT_BINARY_DIR}/${symbol}.c)
  target_include_directories(hone_${symbol} PRIVATE src)
endfunction()

# Makes libNAME.so and libNAME.a from an object library: hone::NAME and hone::NAME_static. Further
# object libraries go into the static one only.
function(hone_publish name objects)
  add_library(${name} SHARED $<TARGET_OBJECTS:${objects}>)
  set_target_properties(${name} PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)
  if(NOT HONE_SANITIZE)
    target_link_options(${name} PRIVATE LINKER:--no-undefined)
  endif()

  # One object whose private symbols are local, so that they cannot clash with the application's.
  set(parts ${objects} ${ARGN})
  list(TRANSFORM parts REPLACE ".+" "$<TARGET_OBJECTS:\\0>" OUTPUT_VARIABLE files)
  add_custom_command(OUTPUT ${name}_whole.o
    COMMAND ${CMAKE_LINKER} -r -o ${name}_whole.o ${files}
    COMMAND ${CMAKE_OBJCOPY} --localize-hidden ${name}_whole.o
    DEPENDS ${parts} ${files} COMMAND_EXPAND_LISTS VERBATIM)
  add_library(${name}_static STATIC ${PROJECT_BINARY_DIR}/${name}_whole.o)
  set_target_properties(${name}_static PROPERTIES OUTPUT_NAME ${name} LINKER_LANGUAGE C)

  foreach(library ${name} ${name}_static)
    target_include_directories(${library} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
    add_library(hone::${library} ALIAS ${library})
  endforeach()
endfunction()

# libhone-NAME, from src/NAME, kernels/NAME and tunings/NAME. Linking it against libhone proves
# that it uses the public API only.
function(hone_addon name)
  file(GLOB sources CONFIGURE_DEPENDS src/${name}/*.c)
  hone_embed(${name}_files hone/ kernels/${name}/* tunings/${name}/*.txt)
  add_library(hone_${name}_objects OBJECT ${sources} ${PROJECT_BINARY_DIR}/${name}_files.c)
  target_include_directories(hone_${name}_objects PRIVATE include src)
  hone_publish(hone-${name} hone_${name}_objects)
  target_link_libraries(hone-${name} PUBLIC hone PRIVATE Threads::Threads m)
  set_property(TARGET hone-${name} APPEND PROPERTY INSTALL_RPATH $ORIGIN)
  target_link_libraries(hone-${name}_static PUBLIC hone_static)
  target_link_libraries(hone_internal PRIVATE hone_${name}_objects)
endfunction()
