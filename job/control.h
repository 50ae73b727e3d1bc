/* A job's start, its error policy, its commands, and its CPUs and user. */
#ifndef BRIO_JOB_CONTROL_H
#define BRIO_JOB_CONTROL_H

#include <time.h>

#include "lib/text.h"
#include "sys/cgroup.h"
#include "sys/numa.h"

#define ERROR_CLASS_COUNT 3
#define NO_ID UINT32_MAX

/* Each includes the one before. */
enum exit_scope {
	EXIT_NONE,
	EXIT_GROUP,
	EXIT_STAGE,
	EXIT_ALL,
};

typedef VEC(int) errno_list;

struct job_command {
	const char *text; /* NULL for none */
	const char *output_path;
};

struct control_policy {
	bool waits;
	unsigned waitee; /* the index of the first copy of the job that it waits for */
	/* Its copies share a turn. The turns after it, up to the last, are of the jobs that wait
	 * for it. */
	unsigned turn, last_turn;
	bool exitall; /* some job of its group has it */
	bool exitall_on_error;
	enum exit_scope exit_what;
	/* By the bit's number in enum error_class. An empty list stands for EIO and EILSEQ. */
	errno_list passed_errors[ERROR_CLASS_COUNT];
	bool dumps_errors;
	uint64_t io_timeout_ns; /* 0 for none */
	struct job_command prerun, postrun;

	const char *comm; /* NULL to leave it alone */
	const char *scheduler;
	text_list scheduled_disks; /* their folders in sysfs */
	struct cgroup cgroup;	   /* its folder is NULL for none */
	unsigned cgroup_weight;	   /* 0 to leave it alone */
	bool keeps_cgroup;
	uint32_t uid, gid; /* NO_ID to leave it alone */
	const struct numa_policy *memory;

	bool system_clock; /* never the CPU's counter */
	clockid_t start_clock;
};

struct plan;
struct plan_set;

void plans_number_turns(struct pool *scratch, struct plan_set *set);
/* Directly or not. The turns must have been numbered. */
bool plan_waits_for(const struct plan *plan, const struct plan *other);

#endif
