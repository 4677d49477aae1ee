/* rotg and rotmg, which find rotations. */
#include "blas/level1.h"

static blas_problem givens_problem = {.path = "hone/blas/givens.json"};

/* The arguments of givens.cl. */
typedef struct givens_job {
    int32_t modified;
    hone_place a, b, c, d, parameters;
} givens_job;

static hone_status launch_givens(const blas_call *call, const void *context) {
    const givens_job *job = context;
    const hone_plan *plan = NULL;
    TRY(blas_plan(call, &givens_problem, (int64_t[]){0}, 0, &plan));
    return BLAS_LAUNCH(call, plan, 0, BY_VALUE(job->modified), BY_PLACE(job->a), BY_PLACE(job->b),
                       BY_PLACE(job->c), BY_PLACE(job->d), BY_PLACE(job->parameters));
}

hone_status hone_blas_rotg(hone_blas *blas, hone_precision precision, hone_place a, hone_place b,
                           hone_place c, hone_place s, const hone_sync *sync) {
    const blas_call *call = THIS_CALL;
    const blas_call real_call = with_real_parts(call);
    TRY(check_call(call));
    TRY(check_place(call, "a", a, 1));
    TRY(check_place(call, "b", b, 1));
    TRY(check_place(&real_call, "c", c, 1));
    TRY(check_place(call, "s", s, 1));
    return blas_run(call, launch_givens, &(givens_job){false, a, b, c, s, s});
}

hone_status hone_blas_rotmg(hone_blas *blas, hone_precision precision, hone_place d1, hone_place d2,
                            hone_place x1, hone_place y1, hone_place parameters,
                            const hone_sync *sync) {
    const blas_call *call = THIS_CALL;
    TRY(check_call(call));
    TRY(check_not_complex(call));
    TRY(check_place(call, "d1", d1, 1));
    TRY(check_place(call, "d2", d2, 1));
    TRY(check_place(call, "x1", x1, 1));
    TRY(check_place(call, "y1", y1, 1));
    TRY(check_place(call, "parameters", parameters, ROTATION_PARAMETERS));
    return blas_run(call, launch_givens, &(givens_job){true, d1, d2, x1, y1, parameters});
}
