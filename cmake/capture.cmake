# `hone capture`, and hone-capture.so, which it loads into other people's programs.
file(GLOB capture_sources CONFIGURE_DEPENDS src/capture/*.c)
target_sources(hone_commands PRIVATE ${capture_sources})

file(GLOB preload_sources CONFIGURE_DEPENDS src/capture/preload/*.c)
add_library(hone-capture MODULE ${preload_sources} src/base/hash.c)
set_target_properties(hone-capture PROPERTIES PREFIX "")
target_include_directories(hone-capture PRIVATE include src)
target_include_directories(hone-capture SYSTEM PRIVATE ${HONE_OPENCL_INCLUDE_DIR})
target_link_libraries(hone-capture PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
# Those programs have no sanitizer's runtime, and dlsym.c needs a tail call in every build.
target_compile_options(hone-capture PRIVATE -fno-sanitize=all -O2 -foptimize-sibling-calls)
target_link_options(hone-capture PRIVATE
  -fno-sanitize=all LINKER:--no-undefined LINKER:-Bsymbolic-functions)
add_dependencies(hone_cli hone-capture)
