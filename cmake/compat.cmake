# The CLBlast and CBLAS interfaces over libhone-blas.
add_library(hone_compat_objects OBJECT src/compat/routine.c src/compat/routines.c)
target_include_directories(hone_compat_objects PUBLIC include src)

# The drop-in libclblast.so.1. Built or installed, it has a folder of its own, which no program
# searches unless it is told to.
file(GLOB clblast_sources CONFIGURE_DEPENDS src/compat/clblast/*.c)
add_library(hone_clblast_objects OBJECT ${clblast_sources})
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
