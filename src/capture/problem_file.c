#include "capture/problem_file.h"

#include "base/file.h"
#include "capture/parameters.h"
#include "formats/json_text.h"
#include "formats/t1_draft.h"

#include <inttypes.h>
#include <math.h>

const char *draft_problem_path(const problem_draft *draft) {
    return draft_format(draft, "%s/%s.json", draft->folder, draft->stem);
}

static const char *source_file(const problem_draft *draft) {
    return draft_format(draft, "%s.data/kernel.%s", draft->stem,
                        draft_is_cuda(draft) ? "cu" : "cl");
}

hone_status draft_write_source(const problem_draft *draft) {
    const char *path = draft_format(draft, "%s/%s", draft->folder, source_file(draft));
    TRY(file_make_parents(path));
    return file_replace(path, draft->code, strlen(draft->code));
}

static json_t *size_json(const shape *size) {
    json_t *extents = json_array();
    for (size_t axis = 0; axis < size->rank; axis++) {
        json_array_append_new(extents, json_integer(size->extent[axis]));
    }
    return extents;
}

/* The position of the size among the captured ones. Others have no files, and so cannot run. */
static const char *size_index(const problem_draft *draft) {
    const char *choice = "0";
    for (size_t i = 1; i < draft->kernel->size_count; i++) {
        const shape *size = &draft->kernel->sizes[i].size;
        const char *list = "";
        for (size_t axis = 0; axis < size->rank; axis++) {
            list = draft_format(draft, "%s%s%" PRId64, list, axis ? ", " : "", size->extent[axis]);
        }
        choice = draft_format(draft, "%zu if ProblemSize == [%s] else %s", i, list, choice);
    }
    return choice;
}

static double share_of(const problem_draft *draft, double ms) {
    return draft->program_ms > 0 ? round(ms / draft->program_ms * 1e6) / 1e6 : 0;
}

static json_t *capture_json(const problem_draft *draft) {
    const captured_kernel *kernel = draft->kernel;
    json_t *sizes = json_array(), *in_source = json_array();
    for (const captured_size *each = kernel->sizes; each < kernel->sizes + kernel->size_count;
         each++) {
        json_array_append_new(sizes, json_pack("{so sI sf}", "Size", size_json(&each->size),
                                               "Launches", (json_int_t)each->launches, "Share",
                                               share_of(draft, each->ms)));
    }
    for (size_t i = 0; i < draft->proposal_count; i++) {
        if (draft->proposals[i].in_source && draft->proposals[i].least < draft->proposals[i].most) {
            json_array_append_new(in_source, json_string(draft->proposals[i].name));
        }
    }
    return json_pack("{so so sf so so}", "Program", json_string_lenient(draft->command), "Device",
                     json_string_lenient(draft_launch(draft, 0)->device), "Share",
                     share_of(draft, kernel->ms), "Sizes", sizes, "DefinedInSource", in_source);
}

static json_t *hone_json(const problem_draft *draft) {
    const captured_kernel *kernel = draft->kernel;
    json_t *names = json_array(), *sizes = json_object();
    for (size_t axis = 0; axis < kernel->sizes[0].size.rank; axis++) {
        json_array_append_new(names, json_string(draft_size_name(draft, axis)));
    }
    for (size_t i = 0; i < kernel->size_count; i++) {
        json_object_set_new(sizes, draft_format(draft, "size%zu", i + 1),
                            size_json(&kernel->sizes[i].size));
    }
    return json_pack(
        "{ss so so so* so* so}", "Name", draft->stem, "SizeNames", names, "Sizes", sizes, "Derived",
        kernel->size_count > 1 ? json_pack("{ss}", "size_index", size_index(draft)) : NULL,
        "Tolerance", draft->exact ? json_integer(0) : NULL, "Capture", capture_json(draft));
}

hone_status draft_write_problem(const problem_draft *draft) {
    json_t *kernel =
        json_pack("{ss so ss so}", "Language", draft_is_cuda(draft) ? "CUDA" : "OpenCL",
                  "KernelName", json_string_lenient(draft->kernel_name), "KernelFile",
                  source_file(draft), "ProblemSize", size_json(&draft->kernel->sizes[0].size));
    draft_describe_launch(draft, kernel);
    json_object_set(kernel, "Arguments", draft->arguments);
    json_object_set(kernel, "ReferenceArguments", draft->expected);
    json_t *problem = json_pack("{so so so}", "ConfigurationSpace", draft_space(draft),
                                "KernelSpecification", kernel, "Hone", hone_json(draft));
    text content = {0};
    hone_status status = problem ? t1_format(problem, &content) : FAIL_MEMORY();
    if (status == HONE_OK) {
        status = file_replace(draft_problem_path(draft), content.data, content.length);
    }
    text_free(&content);
    json_decref(problem);
    return status;
}
