/* The rules of the findings, driven by made-up evidence. */
#include "t/unit/support.h"

#include "run/findings/findings.h"

struct example {
	struct plan plan;
	struct plan_file file;
	struct job_result result;
	struct verify_counters verify;
	struct job_evidence evidence;
};

/* A job that ran for a second, and about which there is nothing to say. */
static struct example *healthy_job(struct pool *pool)
{
	static const struct ioengine engine = { .name = "test" };
	struct example *x = pool_new(pool, struct example, 1);

	x->file.path = "data";
	x->plan =
		(struct plan){ .name = "job", .engine = &engine, .files = &x->file, .iodepth = 1 };
	x->plan.queue.blocking = true;
	x->plan.workload.skip_bytes = 1;
	x->result.busy_ns = NS_PER_SEC;
	x->evidence = (struct job_evidence){ &x->plan,
					     &x->result,
					     &x->verify,
					     .at_rest = true,
					     .has_measured = true,
					     .ios = 100,
					     .observed.complete = true };
	return x;
}

/* The ids of the findings, joined by spaces. */
static const char *found(struct pool *pool, const struct example *x)
{
	struct finder finder = { .pool = pool };
	const char *ids = "";

	apply_rules(&finder, &x->evidence);
	vec_for_each(finding, &finder.findings)
		ids = pool_printf(pool, "%s%s%s", ids, *ids ? " " : "", finding->id);
	return ids;
}

static void cpu_bound_begins_above_nine_tenths(void **state)
{
	struct example *x = healthy_job(*state);

	x->evidence.observed.task.runnable_ns = 900 * NS_PER_MS;
	assert_string_equal(found(*state, x), "");
	x->evidence.observed.task.runnable_ns = 901 * NS_PER_MS;
	assert_string_equal(found(*state, x), "cpu-bound");
	x->result.moves_no_data = true;
	assert_string_equal(found(*state, x), "");
}

static void a_running_job_has_only_the_log_backlog(void **state)
{
	struct example *x = healthy_job(*state);

	x->plan.iodepth = 8;
	x->evidence.suspended_ns = x->evidence.log_wait_ns = 20 * NS_PER_MS;
	assert_string_equal(found(*state, x), "depth-not-reached suspended log-backlog");
	x->evidence.at_rest = false;
	assert_string_equal(found(*state, x), "log-backlog");
}

static void an_unfinished_check_hides_the_unwritten_blocks(void **state)
{
	struct example *x = healthy_job(*state);

	x->plan.verify.enabled = true;
	x->verify.unwritten_bytes = MIB;
	assert_string_equal(found(*state, x), "unverifiable-blocks");
	x->verify.cut_short = true;
	assert_string_equal(found(*state, x), "unverified-writes");
}

static void clones_share_a_finding(void **state)
{
	struct example *x = healthy_job(*state);
	struct finder finder = { .pool = *state };

	x->evidence.untimed_ios = 3;
	for (x->plan.clone = 0; x->plan.clone < 2; x->plan.clone++)
		apply_rules(&finder, &x->evidence);
	assert_int_equal(finder.findings.count, 1);
	assert_string_equal(finder.findings.items->evidence.items[1].name, "untimed_ios");
	assert_int_equal(finder.findings.items->evidence.items[1].count, 3);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		pooled_test(cpu_bound_begins_above_nine_tenths),
		pooled_test(a_running_job_has_only_the_log_backlog),
		pooled_test(an_unfinished_check_hides_the_unwritten_blocks),
		pooled_test(clones_share_a_finding),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
