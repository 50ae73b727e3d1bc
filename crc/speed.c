/* --crctest: times each checksum over a buffer that stays in the cache. */
#include "crc/speed.h"

#include <errno.h>
#include <string.h>

#include "crc/checksum.h"
#include "lib/clock.h"
#include "lib/random.h"

#define BUFFER_BYTES (128 * KIB)
#define TEST_NS (100 * NS_PER_MS)

/* Those that compute something, in the order that fio prints them. */
static const enum checksum_type timed[] = {
	CHECKSUM_MD5,	   CHECKSUM_CRC64,    CHECKSUM_CRC32,	 CHECKSUM_CRC32C,   CHECKSUM_CRC16,
	CHECKSUM_CRC7,	   CHECKSUM_SHA1,     CHECKSUM_SHA256,	 CHECKSUM_SHA512,   CHECKSUM_XXHASH,
	CHECKSUM_SHA3_224, CHECKSUM_SHA3_256, CHECKSUM_SHA3_384, CHECKSUM_SHA3_512,
};

static int choose(bool *chosen, const char *name, struct error *err)
{
	char known[256] = "", *end = known;

	for (size_t i = 0; i < ARRAY_SIZE(timed); i++) {
		const struct checksum *checksum = checksum_of_type(timed[i]);

		end = stpcpy(stpcpy(end, i ? ", " : ""), checksum->name);
		if (strcmp(name, checksum->name))
			continue;
		if (checksum->missing_package)
			return fail(err, ENOTSUP,
				    "--crctest: this build has no %s; install %s and rebuild", name,
				    checksum->missing_package);
		chosen[i] = true;
		return 0;
	}
	return fail(err, EINVAL, "--crctest: '%s' is not a checksum that brio has; choose from %s",
		    name, known);
}

static double mib_per_second(const struct checksum *checksum, const void *buffer)
{
	uint8_t digest[LONGEST_CHECKSUM_FIELD];
	uint64_t start_ns, elapsed_ns, bytes = 0;

	/* The first call may build tables. */
	checksum->digest(digest, buffer, BUFFER_BYTES);
	start_ns = monotonic_ns();
	do {
		checksum->digest(digest, buffer, BUFFER_BYTES);
		bytes += BUFFER_BYTES;
		elapsed_ns = monotonic_ns() - start_ns;
	} while (elapsed_ns < TEST_NS);
	return (double)bytes / MIB * NS_PER_SEC / (double)elapsed_ns;
}

static void print_speed(FILE *out, const struct checksum *checksum, const void *buffer)
{
	fprintf(out, "%s:%s", checksum->name, strlen(checksum->name) < 7 ? "\t\t" : "\t");
	if (checksum->missing_package)
		fprintf(out, "not in this build; needs %s\n", checksum->missing_package);
	else
		fprintf(out, "%8.2f MiB/sec\n", mib_per_second(checksum, buffer));
	fflush(out);
}

int checksum_speed_test(FILE *out, struct pool *pool, const char *names, struct error *err)
{
	text_list list = text_split(pool, names, ",");
	bool chosen[ARRAY_SIZE(timed)] = { false }, all = true;
	void *buffer = pool_new(pool, char, BUFFER_BYTES);

	if (!strcmp(names, "help") || !strcmp(names, "list")) {
		for (size_t i = 0; i < ARRAY_SIZE(timed); i++)
			fprintf(out, "%s\n", checksum_of_type(timed[i])->name);
		return 0;
	}
	for (size_t i = 0; i < list.count; i++) {
		if (!*list.items[i])
			continue;
		if (choose(chosen, list.items[i], err))
			return -1;
		all = false;
	}
	random_fill(buffer, BUFFER_BYTES, 0);
	for (size_t i = 0; i < ARRAY_SIZE(timed); i++)
		if (all || chosen[i])
			print_speed(out, checksum_of_type(timed[i]), buffer);
	return 0;
}
