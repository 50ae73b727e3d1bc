/* The whole controller, with hosts that are simulated. */
#include "t/unit/support.h"

#include <errno.h>
#include <unistd.h>

#include "cluster/message.h"
#include "lib/clock.h"
#include "result/figures.h"
#include "t/unit/replay.h"

#include "t/unit/host_results.h"

#define HOSTS 4
#define STALL_NS (20 * NS_PER_MS)
/* The controller reads a clock as a double, which is this coarse at the top of its range. */
#define ROUNDING_NS 4096

static const char *screen;
static struct error err;

static int control(struct transport *transport, struct run_outcome *outcome)
{
	char *text;
	size_t bytes;
	const struct run_request request = { .out = open_memstream(&text, &bytes),
					     .report.formats = REPORT_NORMAL };
	const int status = control_one_run(&pool, transport, &request, outcome, &err);

	fclose(request.out);
	screen = pool_strdup(&pool, text);
	free(text);
	return status;
}

static const char *sample(void)
{
	const char *text = text_of_file(&pool, "t/samples/protocol-1/agent.jsonl");

	assert_non_null(text);
	needs_jansson();
	return text;
}

/* It then leaves no file. */
static const char *sample_without_log(void)
{
	return text_replace(&pool, text_replace(&pool, sample(), "\"logs\"", "\"later\""),
			    "\"type\":\"log\"", "\"type\":\"later\"");
}

static void version_1_is_still_understood(void **state)
{
	struct replay *replay = replay_new(&pool, 1, sample());
	char folder[] = "/tmp/brio-unit-XXXXXX", *home = get_current_dir_name();
	const struct ddir_result *read;
	struct run_outcome outcome;
	const char *log;
	int status;

	(void)state;
	assert_true(mkdtemp(folder) && !chdir(folder));
	status = control(&replay->transport, &outcome);
	log = text_of_file(&pool, "db_bw.1.log.node");
	unlink("db_bw.1.log.node");
	assert_false(chdir(home) || rmdir(folder));
	free(home);
	require(!status && !outcome.failed_jobs && !outcome.error.code, "%s", err.text);
	read = &outcome.result.all_clients->ddir[DDIR_READ];
	assert_string_equal(outcome.result.jobs->host, "node");
	assert_int_equal(read->ios, 40);
	assert_int_equal(percentile_ns(&read->clat, 50), 213);
	assert_non_null(log);
	require_part(log, "200, 462, 0, 0, 0\n");
	require_part(screen, "<node> Starting 1 process\n");
}

/* The second of two hosts has its transcript edited. */
static int control_edited(const char *from, const char *to, struct run_outcome *outcome)
{
	const char *sound = sample_without_log(), *edited = text_replace(&pool, sound, from, to);
	struct replay *replay = replay_new(&pool, 2, sound);

	assert_string_not_equal(edited, sound);
	replay_assign(replay, 1, edited, strlen(edited));
	replay->next_to_end = 1;
	return control(&replay->transport, outcome);
}

static void a_wrong_start_stops_all(void **state)
{
	static const char *const edits[][3] = {
		{ "\"protocol\":1", "\"protocol\":99", "version 99" },
		{ "\"warnings\":[]", "\"error\":\"no \\u001b\"", "host node-1: no _" },
		{ "\"later\":[{\"name\":\"db_bw.1.log.node",
		  "\"logs\":[{\"name\":\"absent/.profile", "may not write" },
	};
	struct run_outcome outcome;

	(void)state;
	for_each_row(edit, edits)
		require_refusal(&(struct refusal){ (*edit)[1], (*edit)[2] },
				control_edited((*edit)[0], (*edit)[1], &outcome), &err);
}

static void nonsense_costs_only_that_host_its_place(void **state)
{
	static const char *const edits[][3] = {
		{ "\"meeting\":2", "\"meeting\":5", "out of turn" },
		{ "\"running\":1", "\"running\":-1", "out of range" },
		{ "\"total_ios\":40", "\"total_ios\":\"40\"", "in place of a number" },
		{ "{\"type\":\"result\"", "nonsense", "cannot be read" },
		{ "{\"type\":\"result\"", "{\"type\":\"other\"", "no result" },
	};
	struct run_outcome outcome;

	(void)state;
	for_each_row(edit, edits) {
		require(!control_edited((*edit)[0], (*edit)[1], &outcome), "%s", err.text);
		assert_int_equal(outcome.failed_jobs, 1);
		assert_int_equal(outcome.result.all_clients->ddir[DDIR_READ].ios, 40);
		assert_int_equal(outcome.result.jobs[1].error, EHOSTDOWN);
		require_part(outcome.result.jobs[1].error_text, (*edit)[2]);
	}
}

/* Hosts that answer each order at once, by clocks of their own. */
struct clocks {
	struct transport transport;
	uint64_t offsets_ns[HOSTS];
	uint64_t told_ns[HOSTS]; /* the start, on the true clock */
	unsigned pings[HOSTS];
	VEC(struct delivery) replies;
	size_t taken;
};

static void reply(struct clocks *c, size_t host, const char *line)
{
	*vec_push(&pool, &c->replies) =
		(struct delivery){ DELIVERED_LINE, host, line, strlen(line) };
}

/* Each begins as many milliseconds late as its rank, and reads for a second. */
static void reply_with_result(struct clocks *c, size_t host)
{
	struct result result = host_with("", reader("db", 0, 1000, 100)).result;
	struct draft draft;

	result.jobs->start_ns = c->told_ns[host] + c->offsets_ns[host] + host * NS_PER_MS;
	result.jobs->end_ns = result.jobs->start_ns + NS_PER_SEC;
	*vec_push(&pool, &result.stage_starts_ns) = result.jobs->start_ns;
	while (monotonic_ns() < c->told_ns[host] + 2 * STALL_NS)
		usleep(1000);
	put_result(draft_begin(&draft, "result"), &result);
	draft_end(&draft);
	reply(c, host, pool_strdup(&pool, draft.line));
	free(draft.line);
	reply(c, host, "{\"type\":\"done\"}");
}

/* The first and the last trips to one host are slow on the way out only, which would mislead. */
static void reply_with_time(struct clocks *c, size_t host)
{
	if (host == 1 && c->pings[host]++ % 7 == 0)
		usleep(STALL_NS / NS_PER_US);
	reply(c, host,
	      pool_printf(&pool, "{\"type\":\"pong\",\"at_ns\":%" PRIu64 "}",
			  monotonic_ns() + c->offsets_ns[host]));
}

static void take_request(struct transport *transport, size_t host, const char *line, size_t bytes)
{
	struct clocks *c = (struct clocks *)transport;
	const char *at = strstr(line, "\"at_ns\":");

	if (line_is(line, bytes, "command")) {
		reply(c, host, "{\"type\":\"checked\"}");
	} else if (line_is(line, bytes, "plan")) {
		reply(c, host, "{\"type\":\"planned\"}");
	} else if (line_is(line, bytes, "start")) {
		reply(c, host, "{\"type\":\"arrived\",\"meeting\":0}");
	} else if (line_is(line, bytes, "ping")) {
		reply_with_time(c, host);
	} else if (line_is(line, bytes, "go") && !at) {
		reply(c, host, "{\"type\":\"arrived\",\"meeting\":1}");
	} else if (line_is(line, bytes, "go")) {
		c->told_ns[host] = strtoull(strchr(at, ':') + 1, NULL, 10) - c->offsets_ns[host];
		reply_with_result(c, host);
	} else if (line_is(line, bytes, "end")) {
		*vec_push(&pool, &c->replies) = (struct delivery){ DELIVERED_END, host, "", 0 };
	}
}

static bool give_reply(struct transport *transport, uint64_t deadline_ns, int wake_fd,
		       struct delivery *delivery)
{
	struct clocks *c = (struct clocks *)transport;

	(void)deadline_ns, (void)wake_fd;
	require(c->taken < c->replies.count, "the controller waits after %zu replies", c->taken);
	*delivery = c->replies.items[c->taken++];
	return true;
}

static void keep_host(struct transport *transport, size_t host)
{
	(void)transport, (void)host;
}

static void require_near(uint64_t ns, uint64_t expected_ns, uint64_t error_ns)
{
	require(max_u64(ns, expected_ns) - min_u64(ns, expected_ns) <= error_ns + ROUNDING_NS,
		"%" PRIu64 " is not within %" PRIu64 " of %" PRIu64, ns, error_ns, expected_ns);
}

static void clocks_need_not_agree(void **state)
{
	/* The same, just booted, a year ahead, and beyond what a signed number holds. */
	struct clocks c = {
		{ .host_count = HOSTS,
		  .send = take_request,
		  .receive = give_reply,
		  .drop = keep_host },
		.offsets_ns = { 0, NS_PER_MS - monotonic_ns(), NS_PER_SEC * 86400 * 365,
				UINT64_C(3) << 62 },
	};
	struct run_outcome outcome;
	uint64_t error_ns;

	(void)state;
	needs_jansson();
	for (size_t i = 0; i < HOSTS; i++)
		reply(&c, i, "{\"type\":\"hello\",\"protocol\":1}");
	require(!control(&c.transport, &outcome) && !outcome.failed_jobs, "%s", err.text);
	error_ns = 2 * worst_of_hosts(&outcome.result).clock_error_ns;
	assert_in_range(error_ns, 1, STALL_NS - 1);
	for (size_t i = 0; i < HOSTS; i++) {
		require_near(c.told_ns[i], c.told_ns[0], error_ns);
		require_near(outcome.result.hosts.items[i].start_lag_ns, i * NS_PER_MS,
			     ROUNDING_NS);
	}
	require_near(outcome.result.all_clients->ddir[DDIR_READ].runtime_ns,
		     NS_PER_SEC + (HOSTS - 1) * NS_PER_MS, ROUNDING_NS);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(version_1_is_still_understood),
		cmocka_unit_test(a_wrong_start_stops_all),
		cmocka_unit_test(nonsense_costs_only_that_host_its_place),
		cmocka_unit_test(clocks_need_not_agree),
	};

	return cmocka_run_group_tests(tests, NULL, free_pool);
}
