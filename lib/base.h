/* The vocabulary that every file shares: compiler hints, small arithmetic, units, directions. */
#ifndef BRIO_LIB_BASE_H
#define BRIO_LIB_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define likely(x) __builtin_expect(!!(x), 1)
#define unlikely(x) __builtin_expect(!!(x), 0)
#define COLD __attribute__((cold, noinline))
#define NOINLINE __attribute__((noinline))
#define ALWAYS_INLINE inline __attribute__((always_inline))
#define PRINTF_LIKE(text, first) __attribute__((format(printf, text, first)))

#define CACHE_LINE 64
#define CACHE_ALIGNED __attribute__((aligned(CACHE_LINE)))
#define SECTOR_BYTES 512U

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))

#define KIB (UINT64_C(1) << 10)
#define MIB (UINT64_C(1) << 20)
#define GIB (UINT64_C(1) << 30)

#define NS_PER_US UINT64_C(1000)
#define NS_PER_MS UINT64_C(1000000)
#define NS_PER_SEC UINT64_C(1000000000)

/* A deadline that does not come, or a budget that does not run out. */
#define NEVER UINT64_MAX

typedef unsigned __int128 uint128;

/* The numbers are those of fio's logs. */
enum ddir {
	DDIR_READ,
	DDIR_WRITE,
	DDIR_TRIM,
	DDIR_COUNT
};

#define for_each_ddir(d) for (unsigned d = 0; (d) < DDIR_COUNT; (d)++)

static inline const char *ddir_name(unsigned ddir)
{
	return ddir == DDIR_READ ? "read" : ddir == DDIR_WRITE ? "write" : "trim";
}

static inline uint64_t min_u64(uint64_t a, uint64_t b)
{
	return a < b ? a : b;
}

static inline uint64_t max_u64(uint64_t a, uint64_t b)
{
	return a > b ? a : b;
}

static inline uint64_t round_down(uint64_t value, uint64_t unit)
{
	return value - value % unit;
}

static inline uint64_t round_up(uint64_t value, uint64_t unit)
{
	return round_down(value + unit - 1, unit);
}

static inline uint64_t add_saturating(uint64_t a, uint64_t b)
{
	return a > NEVER - b ? NEVER : a + b;
}

static inline uint64_t sub_saturating(uint64_t a, uint64_t b)
{
	return a > b ? a - b : 0;
}

/* a * b / c, with no overflow in the product. */
static inline uint64_t mul_div(uint64_t a, uint64_t b, uint64_t c)
{
	uint128 quotient = (uint128)a * b / c;

	return quotient > NEVER ? NEVER : (uint64_t)quotient;
}

static inline double per_second(uint64_t amount, uint64_t ns)
{
	return ns ? (double)amount * (double)NS_PER_SEC / (double)ns : 0;
}

/* The greatest common divisor; 0 counts as a multiple of everything. */
static inline uint64_t gcd(uint64_t a, uint64_t b)
{
	while (b) {
		uint64_t rest = a % b;

		a = b;
		b = rest;
	}
	return a;
}

/* The position of the highest set bit; value must not be 0. */
static inline unsigned log2_floor(uint64_t value)
{
	return 63 ^ (unsigned)__builtin_clzll(value);
}

#endif
