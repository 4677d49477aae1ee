/* Programs and their kernels. */
#include "device/backend.h"
#include "device/queue_scratch.h"

#include <stdlib.h>

hone_status program_create(hone_queue *queue, hone_program **program) {
    *program = calloc(1, sizeof **program);
    REQUIRE_MEMORY(*program);
    (*program)->context = context_retain(queue->context);
    (*program)->references = 1;
    return HONE_OK;
}

hone_status program_reserve(hone_program *program, size_t kernel_count, size_t symbol_count) {
    program->kernels = calloc(kernel_count + 1, sizeof *program->kernels);
    program->symbols = calloc(symbol_count + 1, sizeof *program->symbols);
    REQUIRE_MEMORY(program->kernels && program->symbols);
    program->kernel_count = kernel_count;
    program->symbol_count = symbol_count;
    for (size_t i = 0; i < kernel_count; i++) {
        program->kernels[i].context = program->context;
        program->kernels[i].program = program;
        program->kernels[i].resources = (kernel_resources){-1, -1, -1, -1};
        pthread_mutex_init(&program->kernels[i].lock, NULL);
    }
    return HONE_OK;
}

static bool all_named(const char *const *names, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (!names || !names[i] || !*names[i]) {
            return false;
        }
    }
    return true;
}

hone_status recipe_check(const program_recipe *recipe) {
    if (!recipe->source) {
        return FAIL(HONE_ERROR_ARGUMENT, "a program needs a source");
    }
    if (!all_named(recipe->kernel_names, recipe->kernel_count) ||
        !all_named(recipe->symbol_names, recipe->symbol_count)) {
        return FAIL(HONE_ERROR_ARGUMENT, "the name of a kernel or symbol is missing");
    }
    return HONE_OK;
}

static hone_status release_on_failure(hone_status status, hone_program **program) {
    if (status != HONE_OK) {
        hone_program_release(*program);
        *program = NULL;
    }
    return status;
}

hone_status program_build(hone_queue *queue, const program_recipe *recipe, text *log,
                          hone_program **program) {
    TRY(program_create(queue, program));
    const hone_device *device = queue->context->device;
    text own_log = {0};
    hone_status status = recipe_check(recipe);
    if (status == HONE_OK && device->obstacle) {
        status = FAIL(HONE_ERROR_NO_DEVICE, "%s: %s", device->id, device->obstacle);
    }
    if (status == HONE_OK) {
        status = backend_of(queue->context)->program_build(*program, recipe, &own_log);
    }
    if (log) {
        text_append(log, text_string(&own_log));
    }
    text_free(&own_log);
    return release_on_failure(status, program);
}

hone_status program_load(hone_queue *queue, const void *binary, size_t bytes,
                         hone_program **program) {
    *program = NULL;
    REQUIRE(queue && binary && backend_of(queue->context)->program_load);
    TRY(program_create(queue, program));
    const hone_status status = backend_of(queue->context)->program_load(*program, binary, bytes);
    return release_on_failure(status, program);
}

hone_status hone_program_build(hone_queue *queue, const char *source, const char *options,
                               const char *const *kernel_names, size_t kernel_count,
                               hone_program **program) {
    REQUIRE(program);
    *program = NULL;
    REQUIRE(queue);
    const program_recipe recipe = {.source = source,
                                   .options = options,
                                   .kernel_names = kernel_names,
                                   .kernel_count = kernel_count};
    return program_build(queue, &recipe, NULL, program);
}

void hone_program_release(hone_program *program) {
    if (!program || --program->references > 0) {
        return;
    }
    backend_of(program->context)->program_release(program);
    for (size_t i = 0; i < program->kernel_count; i++) {
        pthread_mutex_destroy(&program->kernels[i].lock);
        free(program->kernels[i].name);
        free(program->kernels[i].parameters);
    }
    for (size_t i = 0; i < program->symbol_count; i++) {
        free(program->symbols[i].name);
    }
    free(program->kernels);
    free(program->symbols);
    context_release(program->context);
    free(program);
}

hone_kernel *hone_program_kernel(const hone_program *program, size_t index) {
    return program && index < program->kernel_count ? &program->kernels[index] : NULL;
}

void *hone_kernel_native(const hone_kernel *kernel) {
    return kernel->native;
}

kernel_resources kernel_describe(const hone_kernel *kernel) {
    return kernel->resources;
}

static hone_status view_symbol(const hone_program *program, size_t index, size_t bytes,
                               hone_buffer *view) {
    REQUIRE(program && index < program->symbol_count);
    const program_symbol *symbol = &program->symbols[index];
    if (bytes > symbol->bytes) {
        return FAIL(HONE_ERROR_LAUNCH, "%zu bytes do not fit the variable %s, which has %zu", bytes,
                    symbol->name, symbol->bytes);
    }
    /* As adopted memory, no graph takes a reference to it. */
    *view = (hone_buffer){
        .context = program->context, .native = symbol->address, .bytes = bytes, .adopted = true};
    return HONE_OK;
}

hone_status program_write_symbol(hone_queue *queue, hone_program *program, size_t index,
                                 const void *data, size_t bytes) {
    hone_buffer view;
    TRY(view_symbol(program, index, bytes, &view));
    return hone_buffer_write(queue, &view, 0, data, bytes);
}

hone_status program_send_symbol(hone_queue *queue, hone_program *program, size_t index,
                                const hone_argument *from) {
    hone_buffer view;
    TRY(view_symbol(program, index, from->bytes, &view));
    return from->buffer ? hone_buffer_copy(queue, &view, 0, from->buffer, 0, from->bytes)
                        : hone_buffer_send(queue, &view, 0, from->value, from->bytes);
}
