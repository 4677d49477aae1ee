# Read by cpack. hone-mpi.so loads only under mpirun, so the package must not depend on MPI; CPack has
# no setting for dpkg-shlibdeps' -x.
set(SHLIBDEPS_EXECUTABLE dpkg-shlibdeps
  -xlibopenmpi3 -xlibopenmpi3t64 -xlibopenmpi40 -xlibmpich12)
