cmake_minimum_required(VERSION 3.18)
project(hone VERSION 0.1.0 LANGUAGES C)

string(COMPARE EQUAL "${CMAKE_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}" top_level)
option(HONE_TESTS "Build the tests, examples and benchmarks" ${top_level})
option(HONE_WERROR "Treat warnings as errors" OFF)
set(HONE_SANITIZE "" CACHE STRING "Sanitizers, such as address,undefined")

if(top_level AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 17)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)

add_compile_options(-Wall -Wextra -Wconversion -Wshadow $<$<BOOL:${HONE_WERROR}>:-Werror>)
add_compile_definitions(_GNU_SOURCE CL_TARGET_OPENCL_VERSION=120)
if(HONE_SANITIZE)
  add_compile_options(-fsanitize=${HONE_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${HONE_SANITIZE})
endif()

include(GNUInstallDirs)
find_package(Threads REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(ZLIB REQUIRED)
find_library(JANSSON_LIBRARY jansson REQUIRED)
find_path(JANSSON_INCLUDE_DIR jansson.h REQUIRED)
find_path(OPENCL_INCLUDE_DIR CL/cl.h REQUIRED)
set(dependencies SQLite::SQLite3 ZLIB::ZLIB ${JANSSON_LIBRARY} Threads::Threads ${CMAKE_DL_LIBS} m)

file(GLOB_RECURSE embedded CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
  kernels/* tunings/* src/*.in)
list(JOIN embedded "|" embedded_joined)
add_custom_command(OUTPUT embedded.c
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DFILES=${embedded_joined}
          -DOUTPUT=embedded.c -P ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
  DEPENDS ${embedded} cmake/embed.cmake VERBATIM)

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} src/*.c)
list(FILTER library_sources EXCLUDE REGEX "^src/(cli|worker)/")
add_library(hone_objects OBJECT ${library_sources} ${PROJECT_BINARY_DIR}/embedded.c)
target_include_directories(hone_objects PUBLIC include src)
target_include_directories(hone_objects SYSTEM PUBLIC ${JANSSON_INCLUDE_DIR} ${OPENCL_INCLUDE_DIR})
target_link_libraries(hone_objects PUBLIC ${dependencies})
target_compile_definitions(hone_objects PRIVATE HONE_VERSION="${PROJECT_VERSION}"
  HONE_BUILT_WORKER="${PROJECT_BINARY_DIR}/hone-worker"
  HONE_INSTALLED_WORKER="${CMAKE_INSTALL_FULL_LIBEXECDIR}/hone/hone-worker")

# Private symbols too, for the command, the worker and the tests.
add_library(hone_internal STATIC)
target_link_libraries(hone_internal PUBLIC hone_objects)

add_library(hone SHARED $<TARGET_OBJECTS:hone_objects>)
set_target_properties(hone PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)

# One object whose private symbols are local, so that they cannot clash with the application's.
add_custom_command(OUTPUT hone_whole.o
  COMMAND ${CMAKE_LINKER} -r -o hone_whole.o $<TARGET_OBJECTS:hone_objects>
  COMMAND ${CMAKE_OBJCOPY} --localize-hidden hone_whole.o
  DEPENDS hone_objects $<TARGET_OBJECTS:hone_objects> COMMAND_EXPAND_LISTS VERBATIM)
add_library(hone_static STATIC ${PROJECT_BINARY_DIR}/hone_whole.o)
set_target_properties(hone_static PROPERTIES OUTPUT_NAME hone LINKER_LANGUAGE C)

foreach(library hone hone_static)
  target_include_directories(${library} INTERFACE include)
  target_link_libraries(${library} PRIVATE ${dependencies})
  add_library(hone::${library} ALIAS ${library})
endforeach()

add_executable(hone-worker src/worker/main.c)
target_link_libraries(hone-worker PRIVATE hone_internal)
add_dependencies(hone hone-worker)
add_dependencies(hone_static hone-worker)

file(GLOB cli_sources CONFIGURE_DEPENDS src/cli/*.c)
set(commands "")
foreach(source IN LISTS cli_sources)
  if(source MATCHES "/command_([a-z]+)\\.c$")
    string(APPEND commands "COMMAND(${CMAKE_MATCH_1})\n")
  endif()
endforeach()
file(CONFIGURE OUTPUT generated/commands.inc CONTENT "${commands}")
add_executable(hone_cli ${cli_sources})
set_target_properties(hone_cli PROPERTIES OUTPUT_NAME hone)
target_include_directories(hone_cli PRIVATE ${PROJECT_BINARY_DIR}/generated)
target_link_libraries(hone_cli PRIVATE hone_internal)
add_dependencies(hone_cli hone-worker)

if(HONE_TESTS)
  enable_testing()
  # GCC's LeakSanitizer can crash on the thread-local storage of libraries loaded at run time.
  set(sanitizer_environment ASAN_OPTIONS=intercept_tls_get_addr=0
    LSAN_OPTIONS=suppressions=${PROJECT_SOURCE_DIR}/tests/support/leaks.txt:print_suppressions=0)
  add_subdirectory(tests)
  foreach(folder examples bench)
    if(EXISTS ${PROJECT_SOURCE_DIR}/${folder}/CMakeLists.txt)
      add_subdirectory(${folder})
    endif()
  endforeach()
endif()
