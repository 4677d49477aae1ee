/* How often the batch sweep finds a good peak on simulated devices with cold clocks.
 *
 *     batch_simulated [RUNS [NOISE [FIRST_SEED]]] */
#include "../tests/batch/simulated.h"

#include <stdio.h>
#include <stdlib.h>

int main(int count, char **words) {
    const uint64_t runs = count > 1 ? strtoull(words[1], NULL, 10) : 1000;
    const double noise = count > 2 ? strtod(words[2], NULL) : 0.1;
    const uint64_t first_seed = count > 3 ? strtoull(words[3], NULL, 10) : 1000000;
    printf("%-10s %-7s %7s %6s %6s %9s %9s\n", "growth", "job", "good", "slow", "large", "over cap",
           "device s");
    for (int i = 0; i < 2 * GROWTH_COUNT; i++) {
        const bool loops = i < GROWTH_COUNT;
        simulated_score score = {0};
        for (uint64_t run = 0; run < runs; run++) {
            simulated device = simulated_draw((growth)(i % GROWTH_COUNT), loops, first_seed + run);
            device.noise = noise;
            if (simulated_judge(&device, &score) != HONE_OK) {
                fprintf(stderr, "%s\n", hone_error_message());
                return 1;
            }
        }
        printf("%-10s %-7s %6.1f%% %6zu %6zu %9zu %9.2f\n", growth_names[i % GROWTH_COUNT],
               loops ? "loop" : "single", 100.0 * (double)score.good / (double)runs, score.slow,
               score.large, score.over_cap, score.seconds / (double)runs);
    }
    return 0;
}
