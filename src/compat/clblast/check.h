/* CLBlast's rules for arguments, and the order in which it applies them. */
#ifndef COMPAT_CLBLAST_CHECK_H
#define COMPAT_CLBLAST_CHECK_H

#include "compat/clblast/call.h"

/* Checks the options and sizes, and measures the operands. */
clblast_status clblast_check_sizes(compat_call *call);

/* Gives each operand a buffer, which the caller releases even after a failure. */
clblast_status clblast_adopt_operands(hone_queue *queue, compat_call *call,
                                      const clblast_batch *batch);

#endif
