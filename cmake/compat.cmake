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
