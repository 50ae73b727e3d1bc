/*
 * The floor under the row of ioengine=nbd: random reads through libnbd at a fixed depth, with no
 * statistics.
 */
#include <err.h>
#include <libnbd.h>
#include <stdlib.h>

#include "lib/permutation.h"
#include "t/bench/floor.h"

/* Between two looks at the time. */
#define ROUND_IOS 512

/* The buffers that no read is using. */
static void **idle;
static uint64_t idle_count;

static int complete(void *buffer, int *error)
{
	if (*error)
		errx(1, "a read failed: %s", strerror(*error));
	idle[idle_count++] = buffer;
	return 1;
}

static void read_one(struct nbd_handle *nbd, uint64_t bytes, uint64_t offset)
{
	void *buffer;

	while (!idle_count)
		if (nbd_poll(nbd, -1) < 0)
			errx(1, "%s", nbd_get_error());
	buffer = idle[--idle_count];
	if (nbd_aio_pread(nbd, buffer, bytes, offset,
			  (nbd_completion_callback){ complete, buffer, NULL }, 0) < 0)
		errx(1, "%s", nbd_get_error());
}

int main(int argc, char **argv)
{
	struct nbd_handle *nbd;
	struct permutation order;
	uint64_t drawn[PERMUTATION_BATCH], bs, blocks, depth, runtime_ns, ios = 0;
	struct start start;

	take_arguments(argc, argv);
	bs = number("bs", "4k");
	blocks = round_down(number("size", "1g") / bs, PERMUTATION_BATCH);
	depth = number("iodepth", "1");
	runtime_ns = runtime_option_ns();
	if (strcmp(option("rw", "read"), "randread") != 0 || !blocks)
		errx(1, "there is no floor for this job");
	idle = calloc(depth, sizeof(*idle));
	for (; idle_count < depth; idle_count++)
		if (!idle || !(idle[idle_count] = calloc(1, bs)))
			err(1, "buffers");
	permutation_init(&order, blocks, fresh_seed());
	nbd = nbd_create();
	if (!nbd || nbd_set_pread_initialize(nbd, false) || nbd_connect_uri(nbd, option("uri", "")))
		errx(1, "%s", nbd_get_error());

	start = start_measuring();
	for (; ios % ROUND_IOS || monotonic_ns() - start.ns < runtime_ns; ios++) {
		if (ios % PERMUTATION_BATCH == 0)
			permutation_batch(&order, ios % blocks, PERMUTATION_BATCH, drawn);
		read_one(nbd, bs, drawn[ios % PERMUTATION_BATCH] * bs);
	}
	while (idle_count < depth)
		if (nbd_poll(nbd, -1) < 0)
			errx(1, "%s", nbd_get_error());
	write_report(start, monotonic_ns() - start.ns, ios);
	return nbd_shutdown(nbd, 0) != 0;
}
