/* crc32c from the CRC instructions of SSE4.2 and ARMv8, and the choice of a path at start-up. */
#include <string.h>

#include "crc/backends.h"
#include "crc/checksum.h"

/* A crc_register is as wide as the instruction's operand, so that no step has to extend it. */
#if defined(__x86_64__)

#define CRC_TARGET __attribute__((target("sse4.2")))
#define add_u8 __builtin_ia32_crc32qi
#define add_u32 __builtin_ia32_crc32si
#define add_u64 __builtin_ia32_crc32di
typedef uint64_t crc_register;

static bool cpu_has_crc(void)
{
	__builtin_cpu_init();
	return __builtin_cpu_supports("sse4.2");
}

#elif defined(__AARCH64EL__)

#include <sys/auxv.h>

#ifdef __clang__
#define CRC_TARGET __attribute__((target("crc")))
#define add_u8 __builtin_arm_crc32cb
#define add_u32 __builtin_arm_crc32cw
#define add_u64 __builtin_arm_crc32cd
#else
#define CRC_TARGET __attribute__((target("+crc")))
#define add_u8 __builtin_aarch64_crc32cb
#define add_u32 __builtin_aarch64_crc32cw
#define add_u64 __builtin_aarch64_crc32cx
#endif
typedef uint32_t crc_register;

static bool cpu_has_crc(void)
{
	return getauxval(AT_HWCAP) & HWCAP_CRC32;
}

#endif

#ifdef CRC_TARGET

/*
 * The instruction takes up to three cycles, but one can start in every cycle, so three stretches of
 * the input run side by side. Three of these fit the payloads of a 4 KiB and a 512-byte interval.
 */
#define LONG_STRETCH 1344
#define SHORT_STRETCH 152

/* What a stretch of zeros makes of each byte of the register. It joins the three results. */
struct skip {
	uint32_t of_byte[4][256];
};

static struct skip long_skip, short_skip;

static ALWAYS_INLINE uint64_t load_u64(const uint8_t *data)
{
	uint64_t word;

	memcpy(&word, data, sizeof(word));
	return word;
}

static CRC_TARGET void build_skip(struct skip *skip, size_t stretch)
{
	for (unsigned bit = 0; bit < 32; bit++) {
		uint32_t *row = skip->of_byte[bit / 8];
		unsigned high = 1U << bit % 8;
		crc_register crc = 1U << bit;

		for (size_t at = 0; at < stretch; at += 8)
			crc = add_u64(crc, 0);
		/* A CRC is linear, so the single bits give all the rest. */
		for (unsigned low = 0; low < high; low++)
			row[high | low] = row[low] ^ crc;
	}
}

static ALWAYS_INLINE uint32_t skip_stretch(const struct skip *skip, uint32_t crc)
{
	return skip->of_byte[0][crc & 0xff] ^ skip->of_byte[1][crc >> 8 & 0xff] ^
	       skip->of_byte[2][crc >> 16 & 0xff] ^ skip->of_byte[3][crc >> 24];
}

static ALWAYS_INLINE CRC_TARGET uint32_t three_streams(uint32_t crc, const uint8_t *data,
						       size_t stretch, const struct skip *skip)
{
	crc_register first = crc, second = 0, third = 0;

#pragma GCC unroll 21
	for (size_t at = 0; at < stretch; at += 8) {
		first = add_u64(first, load_u64(data + at));
		second = add_u64(second, load_u64(data + stretch + at));
		third = add_u64(third, load_u64(data + 2 * stretch + at));
	}
	return skip_stretch(skip, skip_stretch(skip, first) ^ second) ^ third;
}

/* Headers and sector tags end here, and need no loop: their lengths are under 64. */
static ALWAYS_INLINE CRC_TARGET uint32_t one_stream(crc_register crc, const uint8_t *data,
						    size_t bytes)
{
	for (; unlikely(bytes >= 64); bytes -= 8, data += 8)
		crc = add_u64(crc, load_u64(data));
#pragma GCC unroll 3
	for (unsigned run = 32; run >= 8; run /= 2) {
		if (!(bytes & run))
			continue;
#pragma GCC unroll 4
		for (unsigned at = 0; at < run; at += 8)
			crc = add_u64(crc, load_u64(data + at));
		data += run;
	}
	if (bytes & 4) {
		uint32_t word;

		memcpy(&word, data, sizeof(word));
		crc = add_u32(crc, word);
		data += sizeof(word);
	}
	for (bytes &= 3; unlikely(bytes); bytes--)
		crc = add_u8(crc, *data++);
	return crc;
}

static CRC_TARGET uint32_t interleaved(uint32_t crc, const void *start, size_t bytes)
{
	const uint8_t *data = start;

	for (; bytes >= 3 * LONG_STRETCH; data += 3 * LONG_STRETCH, bytes -= 3 * LONG_STRETCH)
		crc = three_streams(crc, data, LONG_STRETCH, &long_skip);
	for (; bytes >= 3 * SHORT_STRETCH; data += 3 * SHORT_STRETCH, bytes -= 3 * SHORT_STRETCH)
		crc = three_streams(crc, data, SHORT_STRETCH, &short_skip);
	return one_stream(crc, data, bytes);
}

#if HAVE_ISAL && defined(__x86_64__)
/* ISA-L's carry-less multiplies win where they are 512 bits wide, once their set-up is repaid. */
#define ISAL_FROM_BYTES 2048

static uint32_t isal_if_long(uint32_t crc, const void *data, size_t bytes)
{
	return (bytes < ISAL_FROM_BYTES ? interleaved : isal_crc32c)(crc, data, bytes);
}
#endif

/* Set once, before main. Until then every length takes the tables. */
static size_t inline_below;
static crc32c_function *longer = table_crc32c;

static __attribute__((constructor)) void choose_path(void)
{
	if (!cpu_has_crc())
		return;
	build_skip(&long_skip, LONG_STRETCH);
	build_skip(&short_skip, SHORT_STRETCH);
	inline_below = 64;
	longer = interleaved;
#ifdef ISAL_FROM_BYTES
	if (__builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("vpclmulqdq"))
		longer = isal_if_long;
#endif
}

crc32c_function *hardware_crc32c(void)
{
	return cpu_has_crc() ? interleaved : NULL;
}

/* Safe on any CPU: the target adds only instructions that the first branch guards. */
CRC_TARGET uint32_t crc32c(uint32_t crc, const void *data, size_t bytes)
{
	if (likely(bytes < inline_below))
		return one_stream(crc, data, bytes % 64);
	return longer(crc, data, bytes);
}

#else

crc32c_function *hardware_crc32c(void)
{
	return NULL;
}

uint32_t crc32c(uint32_t crc, const void *data, size_t bytes)
{
	return table_crc32c(crc, data, bytes);
}

#endif
