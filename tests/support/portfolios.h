/* Portfolios of the fixture, whose size here is n by a categorical `kind`. */
#ifndef SUPPORT_PORTFOLIOS_H
#define SUPPORT_PORTFOLIOS_H

#include "support/fixture.h"

#include "db/portfolios.h"

/* For write_fixture. */
#define WITH_KINDS                                                                                 \
    "'KernelSpecification.ProblemSize': [1024, 1], 'Hone.SizeNames': ['n', 'kind'], "              \
    "'Hone.Categorical': ['kind'], 'ConfigurationSpace.TuningParameters.1.Values': '[1, 2, 4, 8, " \
    "16]', "

/* A series of p.json as it is now. Its strings last until the next call. */
db_series fixture_series(device_identity device, int64_t n, int64_t kind);

/* Stores a portfolio of the series' class in the database at `path` (NULL: the default). Its rule
 * ranks the members as given below n = 1000, and backwards above. Each has the step of its WG. */
void store_members(const char *path, const db_series *series, const char *const *configs);
#define STORE_MEMBERS(path, series, ...)                                                           \
    store_members((path), (series), (const char *const[]){__VA_ARGS__, NULL})

#endif
