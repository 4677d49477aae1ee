/* hashcat's benchmark, as a peer. */
#ifndef HONE_BENCH_HASHCAT_H
#define HONE_BENCH_HASHCAT_H

#include <hone/device.h>

/* The iterations of its benchmark for the PBKDF2 modes. */
enum {
    HASHCAT_ITERATIONS = 1000
};

/* Keys a second by `hashcat -b -m MODE` on the device of this name, through the faster of its back
 * ends. 0, after a warning, if it is not installed or did not run. */
double hashcat_rate(const hone_device *device, int mode);

#endif
