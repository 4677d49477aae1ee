/* CLBlast tunes the two kernels of its dot product apart, Xdot for WGS1 and XdotEpilogue for WGS2,
 * but keeps one entry for both. They run one after the other, so each pair of their results is a
 * record with the sum of the times. Its log keeps the two, for a half that is imported later. */
#ifndef FORMATS_CLBLAST_XDOT_H
#define FORMATS_CLBLAST_XDOT_H

#include "formats/import_sink.h"

bool xdot_is_half(const result_row *result);

/* Keeps a half until xdot_join. */
hone_status xdot_hold(importer *in, result_row result);

/* Adds the pairs to the import. A half that no file gave comes from the database: from an earlier
 * import of the same run, else from the device's winner. Failing that, the other stands alone. */
hone_status xdot_join(importer *in, hone_db *db);

void xdot_free(importer *in);

#endif
