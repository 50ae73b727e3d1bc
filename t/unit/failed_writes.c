/* The places of failed writes, against a map of their bytes. */
#include "t/unit/support.h"

#include "lib/random.h"
#include "run/worker/verify/failed_writes.h"

#define FILES 2
#define FILE_BYTES 200
#define LONGEST 12

static void every_byte_of_a_failed_write_is_met_and_no_other(void **state)
{
	(void)state;
	for (unsigned seed = 0; seed < 100; seed++) {
		bool spoilt[FILES][FILE_BYTES] = { 0 };
		struct failed_writes failed = { 0 };
		struct rng rng = { derive_seed(1, seed) };
		struct pool pool = { 0 };

		for (unsigned i = 0; i < seed; i++) {
			struct op write = { .file = i % FILES };

			write.offset = rng_below(&rng, FILE_BYTES - LONGEST);
			write.bytes = 1 + rng_below(&rng, LONGEST);
			failed_writes_add(&failed, &pool, &write);
			memset(&spoilt[write.file][write.offset], true, write.bytes);
		}
		for (uint32_t at = 0; at < FILES * FILE_BYTES; at++) {
			const struct op read = { .offset = at / FILES,
						 .bytes = 1,
						 .file = at % FILES };

			require(failed_writes_meet(&failed, &read) ==
					spoilt[read.file][read.offset],
				"seed %u, byte %" PRIu64, seed, read.offset);
		}
		failed_writes_destroy(&failed);
		pool_free(&pool);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_byte_of_a_failed_write_is_met_and_no_other),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
