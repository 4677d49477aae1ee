# Peers are loaded at run time, so none is needed to build.
file(GLOB peer_sources CONFIGURE_DEPENDS peers/*.c)
add_library(bench_peers STATIC ${peer_sources})
target_include_directories(bench_peers PUBLIC .)
target_link_libraries(bench_peers PUBLIC hone_internal)

# Each NAME.c is a program.
file(GLOB bench_sources CONFIGURE_DEPENDS *.c)
foreach(source IN LISTS bench_sources)
  get_filename_component(name ${source} NAME_WE)
  add_executable(bench_${name} ${source})
  set_target_properties(bench_${name} PROPERTIES OUTPUT_NAME ${name})
  target_link_libraries(bench_${name} PRIVATE bench_peers)
endforeach()

file(GLOB suite_sources CONFIGURE_DEPENDS hone-bench/*.c)
add_executable(hone-bench ${suite_sources} ../src/cli/cli_main.c ../src/cli/json_output.c
  ../src/cli/options.c ../src/cli/escape_control_characters.c)
set_target_properties(hone-bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(hone-bench PRIVATE bench_peers)

# No time is asserted: the suite checks each result that it times.
add_test(NAME bench/blas COMMAND hone-bench blas --db absent.db --without clblast
  --shape "saxpy 1024" --shape "sgemv 70x50 T" --shape "stranspose 70x50"
  --shape "samax 1000" --shape "strmv 70 UT" --shape "strsm 70x50 U")
add_test(NAME bench/gemm_suite
  COMMAND ${PROJECT_SOURCE_DIR}/tests/bench/gemm_suite.sh $<TARGET_FILE:hone-bench>)
set_tests_properties(bench/blas bench/gemm_suite PROPERTIES ENVIRONMENT
  "${sanitizer_environment};POCL_CACHE_DIR=${PROJECT_BINARY_DIR}/pocl-cache;HONE_CACHE_MB=0")
