/* Decimal numbers for logs and traces. A job can ask for millions a second, too many for printf. */
#ifndef BRIO_LIB_DIGITS_H
#define BRIO_LIB_DIGITS_H

#include <endian.h>
#include <string.h>

#include "lib/base.h"

#define MOST_DIGITS 20

/* The four digits of a number below 10,000, as values from 0 to 9, the first in the lowest byte. */
static ALWAYS_INLINE uint32_t four_digits(uint32_t number)
{
	const uint32_t hundreds = number * 5243 >> 19;
	const uint32_t pairs = hundreds | (number - 100 * hundreds) << 16;
	const uint32_t tens = pairs * 103 >> 10 & 0x000f000f;

	return tens | (pairs - 10 * tens) << 8;
}

static ALWAYS_INLINE void put_digits(char *to, uint32_t digits)
{
	digits = htole32(digits | 0x30303030);
	memcpy(to, &digits, sizeof(digits));
}

static ALWAYS_INLINE char *print_short(char *to, uint32_t number)
{
	const uint32_t digits = four_digits(number);
	const unsigned zeros = (unsigned)__builtin_ctz(digits | 1U << 24) / 8;

	put_digits(to, digits >> 8 * zeros);
	return to + 4 - zeros;
}

static NOINLINE __attribute__((unused)) char *print_long(char *to, uint64_t number)
{
	uint32_t groups[4];
	unsigned count = 0;

	for (; number >= 10000; number /= 10000)
		groups[count++] = (uint32_t)(number % 10000);
	for (to = print_short(to, (uint32_t)number); count--; to += 4)
		put_digits(to, four_digits(groups[count]));
	return to;
}

/* Returns the end of the number. It may change any of the next MOST_DIGITS bytes. */
static ALWAYS_INLINE char *digits_print(char *to, uint64_t number)
{
	return number < 10000 ? print_short(to, (uint32_t)number) : print_long(to, number);
}

#endif
