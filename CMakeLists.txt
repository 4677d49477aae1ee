cmake_minimum_required(VERSION 3.21)
project(hone VERSION 0.1.0 LANGUAGES C DESCRIPTION "Auto-tuner for OpenCL and CUDA kernels")

string(COMPARE EQUAL "${CMAKE_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}" top_level)
option(HONE_TESTS "Build the tests, examples and benchmarks" ${top_level})
option(HONE_INSTALL "Add Hone's files to what is installed" ${top_level})
option(HONE_WERROR "Treat warnings as errors" OFF)
set(HONE_SANITIZE "" CACHE STRING "Sanitizers, such as address,undefined")

if(top_level)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
  endif()
endif()
set(CMAKE_C_STANDARD 17)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)

# Whatever a parent project or a distribution prefers: files reuse static names, the static
# libraries are made from machine code, and the worker is sought beside the library.
set(CMAKE_UNITY_BUILD OFF)
add_compile_options(-fno-lto)
foreach(suffix "" _DEBUG _RELEASE _RELWITHDEBINFO _MINSIZEREL)
  set(CMAKE_INTERPROCEDURAL_OPTIMIZATION${suffix} OFF)
  if(NOT top_level)
    set(CMAKE_RUNTIME_OUTPUT_DIRECTORY${suffix} ${PROJECT_BINARY_DIR})
    set(CMAKE_LIBRARY_OUTPUT_DIRECTORY${suffix} ${PROJECT_BINARY_DIR})
  endif()
endforeach()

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
find_library(HONE_JANSSON_LIBRARY jansson REQUIRED)
find_path(HONE_JANSSON_INCLUDE_DIR jansson.h REQUIRED)
find_path(HONE_OPENCL_INCLUDE_DIR CL/cl.h REQUIRED)
set(dependencies
  SQLite::SQLite3 ZLIB::ZLIB ${HONE_JANSSON_LIBRARY} Threads::Threads ${CMAKE_DL_LIBS} m)

set(hone_KERNEL_DIR ${PROJECT_SOURCE_DIR}/kernels CACHE INTERNAL "As the installed package sets it")

include(cmake/library.cmake)
set(addons blas kdf)
list(JOIN addons "|" addon_folders)

hone_embed(embedded_files kernels/ kernels/hone/* src/*.in)
file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} src/*.c)
list(FILTER library_sources EXCLUDE REGEX "^src/(capture|cli|compat|mpi|worker|${addon_folders})/")
add_library(hone_objects OBJECT ${library_sources} ${PROJECT_BINARY_DIR}/embedded_files.c)
target_include_directories(hone_objects PUBLIC include src)
target_include_directories(hone_objects SYSTEM PUBLIC
  ${HONE_JANSSON_INCLUDE_DIR} ${HONE_OPENCL_INCLUDE_DIR})
target_link_libraries(hone_objects PUBLIC ${dependencies})
target_compile_definitions(hone_objects PRIVATE HONE_VERSION="${PROJECT_VERSION}")

set(installed_worker ${CMAKE_INSTALL_FULL_LIBEXECDIR}/hone/hone-worker)
file(RELATIVE_PATH worker_from_library ${CMAKE_INSTALL_FULL_LIBDIR} ${installed_worker})
file(RELATIVE_PATH worker_from_command ${CMAKE_INSTALL_FULL_BINDIR} ${installed_worker})
set_property(SOURCE src/runner/find_worker.c PROPERTY COMPILE_DEFINITIONS
  INSTALLED_WORKER="${installed_worker}" WORKER_FROM_LIBRARY="${worker_from_library}"
  WORKER_FROM_COMMAND="${worker_from_command}")

# Every library with its private symbols, for the command, the worker and the tests.
add_library(hone_internal STATIC)
target_link_libraries(hone_internal PUBLIC hone_objects)

add_executable(hone-worker src/worker/main.c)
target_link_libraries(hone-worker PRIVATE hone_internal)
hone_embed_program(carried_worker hone-worker)

hone_publish(hone hone_objects hone_carried_worker)
add_dependencies(hone hone-worker)
target_link_libraries(hone PRIVATE ${dependencies})
target_link_libraries(hone_static INTERFACE
  "$<BUILD_INTERFACE:${dependencies}>" $<INSTALL_INTERFACE:hone::dependencies>)
foreach(addon IN LISTS addons)
  hone_addon(${addon})
endforeach()

file(GLOB cli_sources CONFIGURE_DEPENDS src/cli/*.c)
list(FILTER cli_sources EXCLUDE REGEX "/main\\.c$")
add_library(hone_commands OBJECT ${cli_sources})
target_link_libraries(hone_commands PUBLIC hone_internal)
add_executable(hone_cli src/cli/main.c)
add_executable(hone::cli ALIAS hone_cli)
set_target_properties(hone_cli PROPERTIES OUTPUT_NAME hone EXPORT_NAME cli)
target_link_libraries(hone_cli PRIVATE hone_commands)
add_dependencies(hone_cli hone-worker)
file(RELATIVE_PATH modules_from_command
  ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBEXECDIR}/hone)
set_property(SOURCE src/cli/find_module.c PROPERTY COMPILE_DEFINITIONS
  MODULES_FROM_COMMAND="${modules_from_command}")
include(cmake/capture.cmake)
include(cmake/mpi.cmake)
include(cmake/compat.cmake)
include(cmake/cblas.cmake)

if(HONE_TESTS)
  enable_testing()
  # GCC's LeakSanitizer can crash on the thread-local storage of libraries loaded at run time.
  set(sanitizer_environment ASAN_OPTIONS=intercept_tls_get_addr=0
    LSAN_OPTIONS=suppressions=${PROJECT_SOURCE_DIR}/tests/support/leaks.txt:print_suppressions=0)
  add_subdirectory(tests)
  add_subdirectory(examples)
  add_subdirectory(bench)
  # These programs hold the library's code, and so seek the worker beside themselves.
  foreach(folder tests bench)
    file(CREATE_LINK ../hone-worker ${PROJECT_BINARY_DIR}/${folder}/hone-worker SYMBOLIC)
  endforeach()
endif()

if(HONE_INSTALL)
  include(cmake/install.cmake)
  if(top_level)
    include(cmake/debian.cmake)
  endif()
endif()
