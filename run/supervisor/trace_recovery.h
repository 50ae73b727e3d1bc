/* Saves the end of the write_iolog of a job that was killed. */
#ifndef BRIO_RUN_SUPERVISOR_TRACE_RECOVERY_H
#define BRIO_RUN_SUPERVISOR_TRACE_RECOVERY_H

#include "run/supervisor/run_state.h"

void traces_prepare_recovery(struct run_state *run);
/* Once every job has ended or been given up. */
void traces_recover(struct run_state *run);

#endif
