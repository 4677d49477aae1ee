# The CLBlast and CBLAS interfaces over libhone-blas, generated from src/compat/routines.txt.
set(compat_generated ${PROJECT_BINARY_DIR}/generated/compat)
file(MAKE_DIRECTORY ${compat_generated})

# Runs a script of src/compat, which writes the named files into ${compat_generated}.
function(hone_compat_generate script)
  set(folder ${PROJECT_SOURCE_DIR}/src/compat)
  list(TRANSFORM ARGN PREPEND ${compat_generated}/ OUTPUT_VARIABLE outputs)
  cmake_path(GET script PARENT_PATH beside)
  file(GLOB scripts CONFIGURE_DEPENDS ${folder}/${beside}/*.cmake)
  add_custom_command(OUTPUT ${outputs}
    COMMAND ${CMAKE_COMMAND} -P ${folder}/${script} WORKING_DIRECTORY ${compat_generated}
    DEPENDS ${scripts} ${folder}/table.cmake ${folder}/routines.txt VERBATIM)
endfunction()

hone_compat_generate(generate.cmake routines.c routines.h)
add_library(hone_compat_objects OBJECT src/compat/routine.c ${compat_generated}/routines.c)
target_include_directories(hone_compat_objects PUBLIC include src ${compat_generated})

# The drop-in libclblast.so.1. Built or installed, it has a folder of its own, which no program
# searches unless it is told to.
hone_compat_generate(clblast/generate.cmake clblast_entries.c clblast_entries.h)
file(GLOB clblast_sources CONFIGURE_DEPENDS src/compat/clblast/*.c)
add_library(hone_clblast_objects OBJECT ${clblast_sources} ${compat_generated}/clblast_entries.c)
target_include_directories(hone_clblast_objects SYSTEM PUBLIC ${HONE_OPENCL_INCLUDE_DIR})
target_link_libraries(hone_clblast_objects PUBLIC hone_compat_objects)
add_library(hone-clblast SHARED)
target_link_libraries(hone-clblast PRIVATE
  hone_clblast_objects hone_compat_objects hone-blas Threads::Threads ${CMAKE_DL_LIBS})
if(NOT HONE_SANITIZE)
  target_link_options(hone-clblast PRIVATE LINKER:--no-undefined)
endif()
# It holds queues and kernels between calls, which unloading would lose.
target_link_options(hone-clblast PRIVATE LINKER:-z,nodelete)
set_target_properties(hone-clblast PROPERTIES OUTPUT_NAME clblast SOVERSION 1)
foreach(suffix "" _DEBUG _RELEASE _RELWITHDEBINFO _MINSIZEREL)
  set_property(TARGET hone-clblast
    PROPERTY LIBRARY_OUTPUT_DIRECTORY${suffix} ${PROJECT_BINARY_DIR}/clblast)
endforeach()
set_property(TARGET hone-clblast APPEND PROPERTY INSTALL_RPATH $ORIGIN/../..)
