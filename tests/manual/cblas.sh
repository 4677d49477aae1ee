# shellcheck shell=bash
# The application's own BLAS gives a wrong answer, so it succeeds only on Hone.
declaration='double cblas_ddot(int n, const double *x, int incx, const double *y, int incy)'
echo "$declaration { return 0; }" | cc -shared -fPIC -x c - -o libwrong.so
cat >application.c <<END
$declaration;
int main(void) {
    const double x[] = {3, 4};
    return cblas_ddot(2, x, 1, x, 1) != 25;
}
END
cc application.c "$PWD/libwrong.so" -o application
run_commands
./relinked
read -ra flags < <(pkg-config --cflags --libs hone-cblas-static)
cc application.c "${flags[@]}" -o static
./static
