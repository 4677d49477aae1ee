/* One configuration on one device, made ready to give its launch at any size of a class in a few
 * microseconds: no space is built, and the formulas are specialised. Not thread-safe. */
#ifndef PROBLEM_LAUNCH_TEMPLATE_H
#define PROBLEM_LAUNCH_TEMPLATE_H

#include "expr/specialise.h"
#include "problem/instance.h"

typedef struct launch_template launch_template;

/* The class is that of the instance, which must outlive the template. So must
 * the configuration. `device` may be NULL. HONE_ERROR_NOT_FOUND, with the reason, if the
 * configuration is valid at no size of the class. */
hone_status launch_template_create(const instance *sized, const hone_config *config,
                                   const hone_device *device, launch_template **created);
void launch_template_free(launch_template *model);

/* HONE_ERROR_NOT_FOUND, with the reason, where the configuration breaks a condition or a limit of
 * the device. `spec` may be NULL, and must be without a device. */
hone_status launch_template_apply(launch_template *model, const shape *size, launch_spec *spec);

/* One stage's geometry at any size, whatever the conditions and limits. */
hone_status launch_template_geometry(launch_template *model, const shape *size, size_t stage,
                                     hone_geometry *geometry);

/* What a template has worked out, for launch_spec.c. */
typedef struct launch_shortcuts {
    value_index point[SPACE_MAX_PARAMETERS];
    expr_specialiser *chosen, *lists; /* for scopes at that point, and at none */
    const char *options;              /* NULL if they are not known */
} launch_shortcuts;

hone_status launch_geometry_by_shortcuts(const instance *sized, const launch_shortcuts *known,
                                         size_t stage, hone_geometry *geometry);

/* instance_fits, giving HONE_ERROR_NOT_FOUND, and then instance_launch_spec. */
hone_status launch_spec_by_shortcuts(const instance *sized, const launch_shortcuts *known,
                                     const hone_device *device, launch_spec *spec);

#endif
