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

static void add_pause(struct pool *pool, struct example *x, unsigned kind, uint64_t start_ms,
		      uint64_t length_ms)
{
	struct pause *pause = vec_push(pool, &x->evidence.pauses);

	pause->op = (struct slow_op){ start_ms * NS_PER_MS, length_ms * NS_PER_MS,
				      .kind = (uint8_t)kind };
	for (unsigned figure = 0; figure < LOAD_FIGURES; figure++)
		pause->load.of[figure] = figure == LOAD_STEAL ? 40 : NAN;
}

static void a_stall_is_twenty_times_the_usual(void **state)
{
	struct example *x = healthy_job(*state);
	struct finder finder = { .pool = *state };

	x->result.ddir[DDIR_READ].ios = x->result.sync_ios = 101;
	x->result.ddir[DDIR_READ].clat.sums = (struct latency){ 101, 2 * NS_PER_SEC, .max_ns = 0 };
	x->result.sync.sums = (struct latency){ 101, 50 * NS_PER_SEC, .max_ns = 0 };
	add_pause(*state, x, OP_READ, 1000, 399);
	add_pause(*state, x, OP_FSYNC, 9000, 900);
	assert_string_equal(found(*state, x), "");
	add_pause(*state, x, OP_READ, 5000, 400);
	add_pause(*state, x, OP_READ, 2000, 1500);
	add_pause(*state, x, NOT_RUNNING, 2100, 1300);
	apply_rules(&finder, &x->evidence);
	assert_int_equal(finder.findings.count, 1);
	assert_string_equal(
		finder.findings.items->message,
		"This job stalled for 1.5 s, starting 2.00 s into its run: one read took that long, and the usual takes 20 ms. During the stall, CPU steal was 40%. It also stalled for 400 ms at 5.00 s.");
}

/* Each digit is the rate in half a second. */
static const char *found_in_rates(struct pool *pool, const char *digits)
{
	struct example *x = healthy_job(pool);
	struct timeline_point point = { 0 };

	for (; *digits; digits++) {
		point.time_ns += 500 * NS_PER_MS;
		point.bytes += (uint64_t)(*digits - '0') * MIB;
		*vec_push(pool, &x->result.ddir[DDIR_WRITE].timeline) = point;
	}
	return found(pool, x);
}

static void a_rate_must_fall_and_stay(void **state)
{
	static const char *const drops[] = { "99989994443444", "9992222222222222222",
					     "98999993323300" };
	static const char *const others[] = {
		"99999999999999",
		"33333339999999",
		"99999996666666",
		"99992222222999",
		"92929292929292",
		"99999990000000",
		"999999999999999999999222",
		"",
		"9",
	};

	for (size_t i = 0; i < ARRAY_SIZE(drops); i++)
		require(!strcmp(found_in_rates(*state, drops[i]), "rate-dropped"), "%s", drops[i]);
	for (size_t i = 0; i < ARRAY_SIZE(others); i++)
		require(!*found_in_rates(*state, others[i]), "%s", others[i]);
}

static void pauses_that_overlap_count_once(void **state)
{
	struct slow_ops list = { 0 };

	(void)state;
	for (uint64_t i = 0; i < 3 * MOST_SLOW_OPS; i++)
		slow_ops_add_pause(&list,
				   &(struct slow_op){ i / 2 * 1000, 100 + i, .kind = OP_READ });
	assert_int_equal(list.count, MOST_SLOW_OPS);
	for (unsigned i = 0; i < MOST_SLOW_OPS; i++)
		assert_int_equal(list.items[i].length_ns, 129 - 2 * i);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		pooled_test(cpu_bound_begins_above_nine_tenths),
		pooled_test(a_running_job_has_only_the_log_backlog),
		pooled_test(an_unfinished_check_hides_the_unwritten_blocks),
		pooled_test(clones_share_a_finding),
		pooled_test(a_stall_is_twenty_times_the_usual),
		pooled_test(a_rate_must_fall_and_stay),
		pooled_test(pauses_that_overlap_count_once),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
