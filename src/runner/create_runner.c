#include "runner/runner.h"

#include "runner/in_process.h"
#include "runner/local.h"
#include "runner/remote.h"

hone_status runner_create(const runner_settings *settings, const device_slot_list *slots,
                          runner **created) {
    return slots                 ? remote_runner_create(settings, slots, created)
           : settings->jobs == 0 ? in_process_runner_create(settings, created)
                                 : local_runner_create(settings, -1, created);
}
