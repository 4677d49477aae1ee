# hone-mpi.so, which the command loads under mpirun or srun. Nothing else links MPI.
option(HONE_MPI "Build the module for mpirun and srun, if MPI is installed" ${top_level})
file(RELATIVE_PATH modules_from_command
  ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBEXECDIR}/hone)
set_property(SOURCE src/cli/mpi_ranks.c PROPERTY COMPILE_DEFINITIONS
  MODULES_FROM_COMMAND="${modules_from_command}")
if(HONE_MPI)
  find_package(MPI COMPONENTS C)
endif()
if(HONE_MPI AND MPI_C_FOUND)
  add_library(hone-mpi MODULE src/mpi/transport.c src/mpi/relay.c)
  set_target_properties(hone-mpi PROPERTIES PREFIX "" INSTALL_RPATH_USE_LINK_PATH ON)
  target_include_directories(hone-mpi PRIVATE src)
  target_link_libraries(hone-mpi PRIVATE MPI::MPI_C Threads::Threads m)
  add_dependencies(hone_cli hone-mpi)
endif()
