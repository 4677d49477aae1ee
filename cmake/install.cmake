# What `cmake --install` writes. Files refer to each other by relative paths, so the tree can move.
include(CMakePackageConfigHelpers)
set(templates ${CMAKE_CURRENT_LIST_DIR}/templates)
set(generated ${PROJECT_BINARY_DIR}/generated)
set(worker_folder ${CMAKE_INSTALL_LIBEXECDIR}/hone)
set(kernel_folder ${CMAKE_INSTALL_DATADIR}/hone/kernels)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/hone)
# CMAKE_INSTALL_DOCDIR may be a parent project's.
set(manual_folder ${CMAKE_INSTALL_DATAROOTDIR}/doc/hone)
list(TRANSFORM addons PREPEND hone- OUTPUT_VARIABLE addon_libraries)
set(public_libraries hone ${addon_libraries} hone-cblas)

foreach(library IN LISTS public_libraries)
  install(TARGETS ${library} ${library}_static EXPORT hone-targets
    INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
endforeach()
install(TARGETS hone_cli EXPORT hone-targets)
install(TARGETS hone-worker hone-capture DESTINATION ${worker_folder})
if(TARGET hone-mpi)
  install(TARGETS hone-mpi DESTINATION ${worker_folder})
endif()
if(TARGET hone-bench)
  install(TARGETS hone-bench OPTIONAL)
endif()
install(TARGETS hone-clblast DESTINATION ${CMAKE_INSTALL_LIBDIR}/hone/clblast)
install(DIRECTORY include/hone TYPE INCLUDE)
install(DIRECTORY kernels/hone DESTINATION ${kernel_folder})
install(DIRECTORY docs examples DESTINATION ${manual_folder} PATTERN CMakeLists.txt EXCLUDE)
install(FILES README.md DESTINATION ${manual_folder})
install(FILES LICENSE DESTINATION ${manual_folder} RENAME copyright)

# The CMake package.
set(needed_names sqlite3 jansson z)
set(system_libraries pthread ${CMAKE_DL_LIBS} m)
configure_package_config_file(${templates}/hone-config.cmake.in ${generated}/hone-config.cmake
  INSTALL_DESTINATION ${package_folder} PATH_VARS kernel_folder)
# Nothing public is ever taken away, so any later version will do.
write_basic_package_version_file(${generated}/hone-config-version.cmake
  COMPATIBILITY AnyNewerVersion)
install(EXPORT hone-targets NAMESPACE hone:: DESTINATION ${package_folder})
install(FILES ${generated}/hone-config.cmake ${generated}/hone-config-version.cmake
  DESTINATION ${package_folder})

# pkg-config. `--static` alone leaves the linker to prefer a shared library, so each library also
# has a module NAME-static that names its archive.
file(RELATIVE_PATH prefix_from_pkgconfig
  ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
string(REGEX REPLACE "/$" "" prefix_from_pkgconfig ${prefix_from_pkgconfig})
foreach(folder LIBDIR INCLUDEDIR DATADIR)
  file(RELATIVE_PATH relative_${folder} ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_${folder}})
endforeach()
function(hone_pkgconfig module file requires libs private_libs)
  configure_file(${templates}/hone.pc.in ${generated}/${module}.pc @ONLY)
  install(FILES ${generated}/${module}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()
string(JOIN " -l" needed "" ${needed_names} ${system_libraries})
string(STRIP "${needed}" needed)
hone_pkgconfig(hone libhone.so "" "-L\${libdir} -lhone" "${needed}")
hone_pkgconfig(hone-static libhone.a "" "-L\${libdir} -l:libhone.a ${needed}" "")
foreach(name IN LISTS addon_libraries)
  hone_pkgconfig(${name} lib${name}.so hone "-L\${libdir} -l${name}" "")
  hone_pkgconfig(${name}-static lib${name}.a hone-static "-L\${libdir} -l:lib${name}.a" "")
endforeach()
hone_pkgconfig(hone-cblas libhone-cblas.so "" "-L\${libdir} -lhone-cblas" "-lhone-blas -lhone ${needed}")
hone_pkgconfig(hone-cblas-static libhone-cblas.a hone-blas-static
  "-L\${libdir} -l:libhone-cblas.a" "")

# The man page and bash completion come from the command tables, by a program that must run here.
if(NOT CMAKE_CROSSCOMPILING OR CMAKE_CROSSCOMPILING_EMULATOR)
  add_executable(hone_describe src/cli/describe/main.c)
  target_link_libraries(hone_describe PRIVATE hone_commands)
  foreach(file hone.1 hone.bash)
    add_custom_command(OUTPUT ${generated}/${file}
      COMMAND hone_describe < ${templates}/${file}.in > ${generated}/${file}
      DEPENDS hone_describe ${templates}/${file}.in VERBATIM)
  endforeach()
  add_custom_target(hone_descriptions ALL DEPENDS ${generated}/hone.1 ${generated}/hone.bash)
  install(FILES ${generated}/hone.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
  install(FILES ${generated}/hone.bash RENAME hone
    DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
endif()
