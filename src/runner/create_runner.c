#include "runner/runner.h"

#include "runner/local.h"
#include "runner/remote.h"

hone_status runner_create(const runner_settings *settings, const device_slot_list *slots,
                          runner **created) {
    return slots ? remote_runner_create(settings, slots, created)
                 : local_runner_create(settings, -1, created);
}
