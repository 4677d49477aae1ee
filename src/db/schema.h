/* The tables of each format version. */
#ifndef DB_SCHEMA_H
#define DB_SCHEMA_H

enum {
    SCHEMA_APPLICATION_ID = 0x486f6e65, /* "Hone" */
    SCHEMA_VERSION = 2
};

/* Step i takes version i to i + 1, and a released step never changes. Only writers migrate, so a
 * step only adds, and whoever reads what it added checks the connection's version first. */
extern const char *const schema_steps[SCHEMA_VERSION];

#endif
