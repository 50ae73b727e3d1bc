/*
 * An external engine that makes any file a slow device: it waits before each read and write.
 *
 *   cc -shared -fPIC $(pkg-config --cflags brio) -o slow.so slow.c
 *   brio --name=a --ioengine=external:./slow.so --slow_delay=2ms \
 *        --size=1m --rw=randwrite --verify=crc32c
 *
 * brio creates and opens the files, times each call, and continues a short transfer.
 */
#include <errno.h>
#include <time.h>
#include <unistd.h>

#include <brio/ioengine.h>

/* Each job has one, which brio fills in from the options. */
struct slow_config {
	uint64_t delay_ns;
};

static const struct engine_option options[] = {
	ENGINE_OPTION(slow_config, "slow_delay", TIME, delay_ns,
		      "How long to wait before each read and write", .fallback = "1ms",
		      .unit_ns = NS_PER_US),
	{ 0 },
};

/* Runs before any I/O. brio adds the file and line of the option to the message. */
static int check(void *config, struct engine_setup *setup, struct error *err)
{
	const struct slow_config *own = config;

	setup->blamed_option = "slow_delay";
	return own->delay_ns < NS_PER_SEC ? 0 : fail(err, EINVAL, "this must be under a second");
}

/* An engine with no create() gets its parameters as its queue. */
static int64_t execute(void *queue, struct io_u *io_u)
{
	const struct engine_params *params = queue;
	const struct slow_config *own = params->config;
	const struct op *op = &io_u->op;
	struct timespec left = { .tv_nsec = (long)own->delay_ns };
	ssize_t moved;

	while (nanosleep(&left, &left) && errno == EINTR)
		continue;
	if (op->kind == OP_READ)
		moved = pread(io_u->fd, io_u->buf, op->bytes, (off_t)op->offset);
	else
		moved = pwrite(io_u->fd, io_u->buf, op->bytes, (off_t)op->offset);
	return moved < 0 ? -errno : moved;
}

static const struct ioengine slow_engine = {
	.name = "slow",
	.summary = "pread and pwrite, after a delay",
	.flags = ENGINE_NEEDS_OFFSETS,
	.ops = OPS_READ_WRITE, /* brio makes the flushes and trims itself */
	.options = options,
	.config_bytes = sizeof(struct slow_config),
	.check = check,
	.execute = execute,
};

BRIO_ENGINE(slow_engine);
