/* The programs of prepared plans, shared by the whole process. One that no plan uses is kept for
 * the next call, within limits, as it holds on to its context. */
#include "plan/plan.h"

#include "base/fork_safe_lock.h"
#include "device/backend.h"

#include <stdlib.h>

enum {
    MOST_UNUSED_PROGRAMS = 256,
    MOST_IDLE_CONTEXTS = 2 /* for each device */
};

struct shared_program {
    const device_context *context;
    hash recipe;
    hone_program *program;
    size_t users;
    bool keep;
    shared_program *next;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static shared_program *latest; /* the most recently used first */

static shared_program *take(const device_context *context, const hash *recipe) {
    for (shared_program **link = &latest; *link; link = &(*link)->next) {
        shared_program *found = *link;
        if (found->context == context && found->recipe.low == recipe->low &&
            found->recipe.high == recipe->high) {
            *link = found->next;
            found->next = latest;
            latest = found;
            found->users++;
            return found;
        }
    }
    return NULL;
}

/* Whether this is the first program of a context that only unused programs keep alive. */
static bool leads_idle_context(const shared_program *leader) {
    size_t unused = 0;
    for (const shared_program *one = leader; one; one = one->next) {
        unused += one->context == leader->context && one->users == 0;
    }
    return unused == leader->context->references;
}

static void expire_context(shared_program *leader) {
    for (shared_program *one = leader; one; one = one->next) {
        one->keep = one->keep && one->context != leader->context;
    }
}

static void expire_surplus(const hone_device *device) {
    size_t unused = 0;
    size_t idle = 0;
    for (shared_program *one = latest; one; one = one->next) {
        if (one->users == 0 && ++unused > MOST_UNUSED_PROGRAMS) {
            one->keep = false;
        }
        if (one->context->device == device && leads_idle_context(one) &&
            ++idle > MOST_IDLE_CONTEXTS) {
            expire_context(one);
        }
    }
}

/* Releasing a program can wait for the device, so that happens after unlocking. */
static void unlock_and_release_expired(void) {
    shared_program *expired = NULL;
    for (shared_program **link = &latest; *link;) {
        shared_program *one = *link;
        if (one->users == 0 && !one->keep) {
            *link = one->next;
            one->next = expired;
            expired = one;
        } else {
            link = &one->next;
        }
    }
    fork_safe_unlock(&lock);
    while (expired) {
        shared_program *next = expired->next;
        hone_program_release(expired->program);
        free(expired);
        expired = next;
    }
}

hone_status shared_program_get(hone_queue *queue, const hone_plan *plan, shared_program **shared) {
    const device_context *context = queue_context(queue);
    fork_safe_lock(&lock);
    *shared = take(context, &plan->recipe);
    fork_safe_unlock(&lock);
    if (*shared) {
        return HONE_OK;
    }
    hone_program *program = NULL;
    TRY(program_build(queue, &plan->spec.recipe, NULL, &program));
    shared_program *built = malloc(sizeof *built);
    if (!built) {
        hone_program_release(program);
        return FAIL_MEMORY();
    }
    /* Where programs do not retain a context, once the caller's plans are gone, so may it be. */
    const bool outlives_plans = device_backend(context->device)->programs_retain_context ||
                                !queue->adopted || context == context->device->own_context;
    fork_safe_lock(&lock);
    shared_program *rival = take(context, &plan->recipe); /* another thread's */
    *built =
        (shared_program){context, plan->recipe, program, !rival, !rival && outlives_plans, latest};
    latest = built;
    *shared = rival ? rival : built;
    expire_surplus(context->device);
    unlock_and_release_expired();
    return HONE_OK;
}

void shared_program_release(shared_program *shared) {
    fork_safe_lock(&lock);
    if (--shared->users == 0 && !shared->keep) {
        unlock_and_release_expired();
    } else {
        fork_safe_unlock(&lock);
    }
}

hone_program *shared_program_built(const shared_program *shared) {
    return shared->program;
}
