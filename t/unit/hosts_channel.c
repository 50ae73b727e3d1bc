/* Lines over a pair of descriptors. */
#include "t/unit/support.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

#include "cluster/channel.h"

static struct channel near, far;

static int connect_ends(void **state)
{
	int fds[2];

	(void)state;
	if (socketpair(AF_UNIX, SOCK_STREAM, 0, fds))
		return -1;
	near = channel_open(fds[0], fds[0]);
	far = channel_open(fds[1], fds[1]);
	return 0;
}

static int close_ends(void **state)
{
	(void)state;
	channel_close(&near);
	channel_close(&far);
	return 0;
}

static void pass_on(const char *text)
{
	channel_send(&near, text, strlen(text));
	channel_pump(&far);
}

/* NULL for none. */
static void require_line(const char *expected)
{
	const char *line;
	size_t bytes;

	assert_int_equal(channel_take(&far, &line, &bytes), expected != NULL);
	if (!expected)
		return;
	assert_int_equal(bytes, strlen(expected));
	assert_memory_equal(line, expected, bytes);
}

static void only_whole_lines_are_taken(void **state)
{
	(void)state;
	pass_on("on");
	require_line(NULL);
	pass_on("e\n\ntwo\nthr");
	require_line("one\n");
	require_line("\n");
	require_line("two\n");
	require_line(NULL);
	pass_on("ee\n");
	require_line("three\n");
	assert_false(far.has_ended);
}

static void lines_outlast_the_end(void **state)
{
	struct pollfd fds[2];

	(void)state;
	pass_on("last\ncut");
	channel_close(&near);
	channel_pump(&far);
	assert_true(far.has_ended && !far.overflowed);
	require_line("last\n");
	require_line(NULL);
	channel_watch(&far, fds);
	assert_int_equal(fds[0].fd, -1);
}

static void what_cannot_be_sent_waits_in_order(void **state)
{
	const unsigned count = 3000;
	struct pollfd fds[2];
	const char *line;
	char text[1024];
	size_t bytes;

	(void)state;
	for (unsigned i = 0; i < count; i++)
		channel_send(&near, text, (size_t)sprintf(text, "%*u\n", (int)(i % 1000), i));
	channel_watch(&near, fds);
	assert_int_equal(fds[1].fd, near.out);
	for (unsigned taken = 0, pumps = 0; taken < count; pumps++) {
		assert_in_range(pumps, 0, count);
		channel_pump(&near);
		channel_pump(&far);
		for (; channel_take(&far, &line, &bytes); taken++) {
			assert_int_equal(bytes, sprintf(text, "%*u\n", (int)(taken % 1000), taken));
			assert_memory_equal(line, text, bytes);
		}
	}
	channel_watch(&near, fds);
	assert_int_equal(fds[1].fd, -1);
}

static void what_nobody_reads_is_dropped(void **state)
{
	(void)state;
	channel_close(&far);
	channel_send(&near, "lost\n", strlen("lost\n"));
	assert_int_equal(channel_unsent_bytes(&near), 0);
}

static void an_endless_line_ends_it(void **state)
{
	(void)state;
	channel_close(&far);
	far = channel_open(open("/dev/zero", O_RDONLY | O_CLOEXEC), -1);
	while (!far.has_ended) {
		channel_pump(&far);
		require_line(NULL);
		assert_in_range(far.received.end, 1, 3 * (LONGEST_LINE_MIB * MIB));
	}
	assert_true(far.overflowed && far.received.end > LONGEST_LINE_MIB * MIB);
}

#define connected_test(test) cmocka_unit_test_setup_teardown(test, connect_ends, close_ends)

int main(void)
{
	const struct CMUnitTest tests[] = {
		connected_test(only_whole_lines_are_taken),
		connected_test(lines_outlast_the_end),
		connected_test(what_cannot_be_sent_waits_in_order),
		connected_test(what_nobody_reads_is_dropped),
		connected_test(an_endless_line_ends_it),
	};

	signal(SIGPIPE, SIG_IGN);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
