#include "hashcat.h"

#include "base/log.h"
#include "base/text.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void run_hashcat(const char *back_end, const char *words, text *output) {
    char line[256];
    snprintf(line, sizeof line, "hashcat %s %s </dev/null 2>&1", back_end, words);
    text_clear(output);
    FILE *pipe = popen(line, "r");
    while (pipe && fgets(line, sizeof line, pipe)) {
        text_append(output, line);
    }
    if (pipe) {
        pclose(pipe);
    }
}

/* hashcat's number for the device, from `hashcat -I`; 0 if it lists none of that name. */
static long number_of(const char *listing, const char *device_name) {
    static const char heading[] = "Backend Device ID #";
    for (const char *at = listing; (at = strstr(at, heading)); at++) {
        const char *name = strstr(at, "Name..");
        name = name ? strstr(name, ": ") : NULL;
        if (name && strcspn(name + 2, "\n") == strlen(device_name) &&
            strncmp(name + 2, device_name, strlen(device_name)) == 0) {
            return strtol(at + strlen(heading), NULL, 10);
        }
    }
    return 0;
}

/* Its heading counts only the iterations after the first. */
static bool did_the_same_work(const char *output) {
    static const char label[] = "[Iterations: ";
    const char *at = strstr(output, label);
    return at && strtol(at + strlen(label), NULL, 10) == HASHCAT_ITERATIONS - 1;
}

/* From a line such as "Speed.#1.........: 17402.3 kH/s (63.11ms) @ ...". */
static double rate_in(const char *output) {
    static const char prefixes[] = "HkMG";
    const char *at = strstr(output, "Speed.#");
    at = at ? strchr(at, ':') : NULL;
    if (!at || !did_the_same_work(output)) {
        return 0;
    }
    char *unit = NULL;
    const double rate = strtod(at + 1, &unit);
    unit += strspn(unit, " ");
    const char *prefix = *unit ? strchr(prefixes, *unit) : NULL;
    return prefix ? rate * pow(1000, (double)(prefix - prefixes)) : 0;
}

double hashcat_rate(const hone_device *device, int mode) {
    static const char *const back_ends[] = {"--backend-ignore-opencl", "--backend-ignore-cuda"};
    text output = {0};
    double best = 0;
    for (size_t i = 0; i < sizeof back_ends / sizeof *back_ends; i++) {
        run_hashcat(back_ends[i], "-I", &output);
        const long number = number_of(text_string(&output), hone_device_name(device));
        if (number > 0) {
            char words[128];
            snprintf(words, sizeof words, "-b -m %d -D 1,2,3 -d %ld --session hone-bench-%d", mode,
                     number, mode);
            run_hashcat(back_ends[i], words, &output);
            best = fmax(best, rate_in(text_string(&output)));
        }
    }
    if (best == 0) {
        log_warning("hashcat gave no speed for mode %d on this device; it said:\n%s", mode,
                    text_string(&output));
    }
    text_free(&output);
    return best;
}
