#include "tune/check_awkward_sizes.h"

static hone_status check_all_at(size_checker *checker, awkward_case *cases, size_t count,
                                const shape *size, double seconds) {
    size_request requests[MAX_CHECKED_TOGETHER] = {0};
    awkward_case *asked[MAX_CHECKED_TOGETHER];
    size_t places[MAX_CHECKED_TOGETHER];
    size_t taken = 0;
    for (awkward_case *one = cases; one < cases + count; one++) {
        for (size_t i = 0; i < one->sizes.count && one->report.outcome == SIZE_PASSED; i++) {
            if (!one->done[i] && shape_equal(&one->sizes.sizes[i], size)) {
                const bool owes =
                    i < one->sizes.count - one->sizes.tiny && one->report.launches < one->launches;
                one->done[i] = true;
                asked[taken] = one;
                places[taken] = i;
                requests[taken++] =
                    (size_request){one->config, owes ? one->launches : 0, &one->report};
                break;
            }
        }
    }
    TRY(size_check_each(checker, size, requests, taken, seconds));
    for (size_t i = 0; i < taken; i++) {
        asked[i]->first = asked[i]->report.outcome == SIZE_PASSED ? asked[i]->first : places[i];
    }
    return HONE_OK;
}

hone_status awkward_check(size_checker *checker, awkward_case *cases, size_t count, double seconds,
                          double middling_seconds) {
    REQUIRE(count <= MAX_CHECKED_TOGETHER);
    for (awkward_case *one = cases; one < cases + count; one++) {
        const size_t sizes = one->sizes.count;
        const size_t first = one->first < sizes ? one->first : 0;
        if (sizes == 0) {
            one->report.outcome = SIZE_UNCHECKED;
            text_append(
                &one->report.reason,
                awkward_lacks_inputs(instance_problem(checker->sized))
                    ? "the inputs are files for certain sizes, so tune each of those with --size"
                    : "no other size that was tried is valid");
        }
        for (size_t step = 0; step < sizes && one->report.outcome == SIZE_PASSED &&
                              !(checker->is_over && checker->is_over(checker->context));
             step++) {
            const size_t i = (first + step) % sizes;
            TRY(one->done[i] ? HONE_OK
                             : check_all_at(checker, cases, count, &one->sizes.sizes[i],
                                            i == 0 ? middling_seconds : seconds));
        }
    }
    return HONE_OK;
}
