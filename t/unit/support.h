/* cmocka, and the few things that several unit tests need. */
#ifndef BRIO_T_UNIT_SUPPORT_H
#define BRIO_T_UNIT_SUPPORT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

/* lib/error.h has a fail() of its own. */
#undef fail

#include "lib/error.h"
#include "lib/pool.h"

/* An assertion that names its case. The abort tells the analyser that _fail() does not return. */
#define require(condition, format, ...)                                                            \
	do {                                                                                       \
		if (!(condition)) {                                                                \
			print_error("%s: " format "\n", #condition, __VA_ARGS__);                  \
			_fail(__FILE__, __LINE__);                                                 \
			abort();                                                                   \
		}                                                                                  \
	} while (0)

#define for_each_row(row, table)                                                                   \
	for (__typeof__(&*(table)) row = (table); (row) < (table) + ARRAY_SIZE(table); (row)++)

/* Gives each test a pool, as its state. */
static inline int make_state_pool(void **state)
{
	*state = calloc(1, sizeof(struct pool));
	return !*state;
}

static inline int free_state_pool(void **state)
{
	pool_free(*state);
	free(*state);
	return 0;
}

#define pooled_test(test) cmocka_unit_test_setup_teardown(test, make_state_pool, free_state_pool)

/* A text that must be refused, and words that the message must hold. */
struct refusal {
	const char *text, *cause;
};

static inline void require_refusal(const struct refusal *refusal, int status,
				   const struct error *err)
{
	require(status == -1, "'%s' was accepted", refusal->text);
	require(strstr(err->text, refusal->cause), "'%s' gave: %s", refusal->text, err->text);
}

/* The compressed size as a share of the original. */
static inline double deflated_share(const void *data, size_t bytes)
{
	uLongf packed_bytes = compressBound(bytes);
	Bytef *packed = test_malloc(packed_bytes);

	assert_int_equal(compress2(packed, &packed_bytes, data, bytes, Z_BEST_COMPRESSION), Z_OK);
	test_free(packed);
	return (double)packed_bytes / (double)bytes;
}

/* Pearson's chi-square against equal bins, as a standard score (Wilson and Hilferty). */
static inline double unevenness(const unsigned *bins, unsigned count)
{
	const double freedom = count - 1, variance = 2 / (9 * freedom);
	double expected = 0, chi_square = 0;

	for (unsigned i = 0; i < count; i++)
		expected += (double)bins[i] / count;
	for (unsigned i = 0; i < count; i++)
		chi_square += (bins[i] - expected) * (bins[i] - expected) / expected;
	return (cbrt(chi_square / freedom) - 1 + variance) / sqrt(variance);
}

/* Chance exceeds this score about once in three million. */
#define MOST_UNEVENNESS 5

#endif
