# These see only the public headers and the shared library, as an application does.
foreach(name ask_tell tune_arrays use_tuned)
  add_executable(${name} ${name}.c)
  target_link_libraries(${name} PRIVATE hone::hone)
endforeach()
add_test(NAME examples/ask_tell COMMAND ask_tell)
add_test(NAME examples/tune_arrays COMMAND tune_arrays)
add_test(NAME examples/use_tuned COMMAND use_tuned WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})

# The tests stay out of the user's own database and caches.
set(here ${CMAKE_CURRENT_BINARY_DIR})
set_property(TEST examples/tune_arrays examples/use_tuned PROPERTY ENVIRONMENT
  HONE_DB=${here}/hone.db HONE_CACHE_DIR=${here}/cache POCL_CACHE_DIR=${PROJECT_BINARY_DIR}/pocl-cache
  ${sanitizer_environment})
