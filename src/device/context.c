/* The live contexts: one record for each pair of native context and device. */
#include "device/backend.h"

#include "base/fork_safe_lock.h"

#include <stdlib.h>

static pthread_mutex_t live_lock = PTHREAD_MUTEX_INITIALIZER;
static device_context *live;

static hone_status refuse_inherited(const hone_device *device) {
    return backend_is_inherited(device->backend) ? FAIL(HONE_ERROR_DEVICE, INHERITED_DRIVER)
                                                 : HONE_OK;
}

hone_status context_of_native(const hone_device *device, void *native, void *native_device,
                              device_context **context) {
    *context = NULL;
    TRY(refuse_inherited(device));
    fork_safe_lock(&live_lock);
    device_context *found = live;
    while (found && !(found->native == native && found->device == device &&
                      found->native_device == native_device)) {
        found = found->next;
    }
    if (found) {
        context_retain(found);
    } else if ((found = malloc(sizeof *found))) {
        *found = (device_context){device, native, native_device, 1, live};
        live = found;
    }
    fork_safe_unlock(&live_lock);
    *context = found;
    return found ? HONE_OK : FAIL_MEMORY();
}

/* The device keeps its context, because making one takes a GPU a good part of a second. */
hone_status context_of_device(const hone_device *device, device_context **context) {
    static pthread_mutex_t creation_lock = PTHREAD_MUTEX_INITIALIZER;
    *context = NULL;
    TRY(refuse_inherited(device));
    hone_status status = HONE_OK;
    pthread_mutex_lock(&creation_lock);
    if (!device->own_context) {
        void *native = NULL;
        status = device->backend->context_create(device, &native);
        if (status == HONE_OK) {
            status = context_of_native(device, native, device->native,
                                       &((hone_device *)device)->own_context);
        }
    }
    *context = status == HONE_OK ? context_retain(device->own_context) : NULL;
    pthread_mutex_unlock(&creation_lock);
    return status;
}

device_context *context_retain(device_context *context) {
    context->references++;
    return context;
}

void context_release(device_context *context) {
    fork_safe_lock(&live_lock);
    if (--context->references == 0) {
        device_context **link = &live;
        while (*link != context) {
            link = &(*link)->next;
        }
        *link = context->next;
        free(context);
    }
    fork_safe_unlock(&live_lock);
}
