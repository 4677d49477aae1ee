# `cpack` makes one Debian package of all that is installed.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The Hone authors" CACHE STRING "The maintainer of the Debian package")
set(CPACK_PACKAGE_DESCRIPTION
  "Hone finds the fastest correct configuration of a kernel, keeps the results in
a database, and hands them to applications at run time. This package has the
command, the headers, the tuning, BLAS, CBLAS and key-derivation libraries, and
a drop-in for CLBlast that programs use only when told to.")
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
  OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_PROJECT_CONFIG_FILE ${CMAKE_CURRENT_LIST_DIR}/debian-options.cmake)
# CPack's own list would claim libclblast too, and other packages would come to depend on Hone for it.
list(TRANSFORM public_libraries REPLACE ".+" "lib\\0 0 hone (>= ${PROJECT_VERSION})\n"
  OUTPUT_VARIABLE provided)
list(JOIN provided "" provided)
file(CONFIGURE OUTPUT generated/shlibs CONTENT "${provided}")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${PROJECT_BINARY_DIR}/generated/shlibs)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
# Drivers and libclang are loaded at run time, and CUDA alone is enough.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS
  "ocl-icd-libopencl1 | libopencl1, pocl-opencl-icd | opencl-icd, libclang1, libopenblas0 | libblas.so.3")
# For static linking, and for many machines.
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libsqlite3-dev, libjansson-dev, zlib1g-dev, openmpi-bin")
include(CPack)
