# shellcheck shell=bash
unset PKG_CONFIG_PATH LD_LIBRARY_PATH
export CMAKE_BUILD_TYPE=None # for speed; scripts/packages installs an optimised build
git clone --quiet "$SOURCE" checkout
cd checkout || exit
cat >app.c <<'END'
#include <hone/blas.h>
int main(void) {
    return hone_blas_create(NULL, NULL, &(hone_blas *){NULL}) != HONE_ERROR_ARGUMENT;
}
END
run_commands
[[ $(command -v hone) == ~/.local/bin/hone ]]
./app
./app-static

# scripts/packages builds through FetchContent; here, configuring shows that the targets exist.
configure() {
    mkdir "$1"
    cp app.c "$1"
    printf '%s\n' 'cmake_minimum_required(VERSION 3.21)' 'project(app C)' 'add_executable(app app.c)' |
        cat - "$2" >"$1/CMakeLists.txt"
    cmake -S "$1" -B "$1/build" "${@:3}"
}
configure found ../blocks/with-find_package.cmake
cmake --build found/build
configure fetched ../blocks/as-part-of-your-project.cmake -DHONE_URL="file://$SOURCE" -DHONE_COMMIT=main
