/* Data that a benchmark leaves behind is no signature. */
#include "sys/signatures.h"

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "lib/pattern.h"
#include "t/unit/support.h"

#define IMAGE_BYTES (128 * KIB)

#if HAVE_BLKID
/* Fills an image as layout would, puts the magic bytes in, and counts what is found there. */
static size_t signatures_in_fill(uint64_t seed, const char *magic, size_t offset)
{
	static char data[IMAGE_BYTES];
	const struct filler filler = { .fixed_percent = seed % 3 * 40, .chunk_bytes = 512 };
	const int fd = memfd_create("image", MFD_CLOEXEC);
	signature_list found = { 0 };
	struct pool pool = { 0 };
	const char *path = pool_printf(&pool, "/proc/self/fd/%d", fd);
	struct target target;
	struct error err;

	filler_fill(&filler, data, sizeof(data), seed);
	for (size_t i = 0; magic[i]; i++)
		data[offset + i] = magic[i];
	assert_int_equal(write(fd, data, sizeof(data)), sizeof(data));
	assert_int_equal(target_probe(path, &target, &err), 0);
	assert_int_equal(signatures_find(&pool, path, &target, &found, &err), 0);
	close(fd);
	pool_free(&pool);
	return found.count;
}

static void random_fills_hold_none(void **state)
{
	(void)state;
	for (uint64_t seed = 0; seed < 10000; seed++)
		assert_int_equal(signatures_in_fill(seed, "", 0), 0);
}

/* Each of these turns up by chance in one random fill of 65,536. */
static void a_short_magic_number_alone_is_none(void **state)
{
	(void)state;
	for (uint64_t seed = 0; seed < 900; seed += 3) {
		assert_int_equal(signatures_in_fill(seed, "\x53\xef", 1080), 0); /* ext4 */
		assert_int_equal(signatures_in_fill(seed, "\x7f\x13", 1040), 0); /* minix */
		assert_int_equal(signatures_in_fill(seed, "BD", 1024), 0);	 /* HFS */
		assert_int_equal(signatures_in_fill(seed, "\x55\xaa", 510), 0);	 /* DOS */
	}
}

static void a_long_magic_number_counts(void **state)
{
	(void)state;
	assert_int_equal(signatures_in_fill(0, "SWAP-SPACE", 4086), 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(random_fills_hold_none),
		cmocka_unit_test(a_short_magic_number_alone_is_none),
		cmocka_unit_test(a_long_magic_number_counts),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
#else
int main(void)
{
	return puts("skipped: needs a build with libblkid") < 0;
}
#endif
