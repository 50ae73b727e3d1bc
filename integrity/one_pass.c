/* Compares a cell's random bytes and tags, and takes their crc32c in one pass, on CPUs that gain by
 * it. */
#include "integrity/one_pass.h"

bool (*one_pass_matches)(const char *cell, size_t bytes, uint64_t seed, const struct write_id *id);

#ifdef __x86_64__

#include <immintrin.h>

#include "lib/lanes.h"

#define TARGET __attribute__((target("avx512f,vpclmulqdq,sse4.2")))
#define SECTOR_LINES (SECTOR_BYTES / CACHE_LINE)
#define HEAD_BYTES (HEADER_BYTES + 4)
#define GROUP_LINES 4
#define GROUP_BYTES ((size_t)GROUP_LINES * CACHE_LINE)

/* Masks of the 32-bit words in a line. */
#define AFTER_HEAD ((__mmask16)(0xffff << HEAD_BYTES / 4))
#define BEFORE_TAG ((__mmask16)(0xffff >> TAG_BYTES / 4))

/* Truth tables of three operands. */
#define A_XOR_B_XOR_C 0x96
#define A_OR_B_XOR_C 0xf6

typedef uint64_t line __attribute__((vector_size(CACHE_LINE)));

/* The powers of x that move each half of 16 bytes on by one group. */
static __m128i powers;

struct pass {
	line a, b;
	__m512i wrong;
	tag_words wrong_in_tags;
	__m512i sum; /* a line with the same CRC as all the groups so far */
};

static ALWAYS_INLINE TARGET uint64_t sum_words(uint64_t crc, const char *data, size_t bytes)
{
#pragma GCC unroll 24
	for (size_t at = 0; at < bytes; at += 8) {
		uint64_t word;

		memcpy(&word, data + at, sizeof(word));
		crc = _mm_crc32_u64(crc, word);
	}
	return crc;
}

/*
 * The CRC instruction runs on a port that the vectors leave idle, so it takes all but the last line
 * of a group. Its result joins the first word of that line, which carry-less multiplies fold in.
 */
static ALWAYS_INLINE TARGET void sum_group(struct pass *p, const char *group, bool is_first)
{
	const size_t last = GROUP_BYTES - CACHE_LINE, from = is_first ? HEAD_BYTES + 4 : 0;
	const __m512i by = _mm512_broadcast_i32x4(powers);
	uint64_t crc = 0;
	uint32_t word;
	__m512i next;

	if (is_first) {
		memcpy(&word, group + HEAD_BYTES, sizeof(word));
		crc = _mm_crc32_u32(UINT32_MAX, word);
	}
	crc = sum_words(crc, group + from, last - from);
	next = _mm512_loadu_si512(group + last) ^
	       _mm512_zextsi128_si512(_mm_cvtsi32_si128((int)crc));
	p->sum = is_first ? next
			  : _mm512_ternarylogic_epi64(_mm512_clmulepi64_epi128(p->sum, by, 0x00),
						      _mm512_clmulepi64_epi128(p->sum, by, 0x11),
						      next, A_XOR_B_XOR_C);
}

static ALWAYS_INLINE TARGET void take_sector(struct pass *p, const char *sector, tag_words tag,
					     bool is_first)
{
	p->wrong_in_tags |= tag ^ (tag_words)_mm256_loadu_si256((const void *)(sector + TAG_PLACE));
#pragma GCC unroll 8
	for (size_t i = 0; i < SECTOR_LINES; i++) {
		const char *const at = sector + i * CACHE_LINE;
		const __mmask16 compared = is_first && !i	   ? AFTER_HEAD
					   : i == SECTOR_LINES - 1 ? BEFORE_TAG
								   : 0xffff;

		if (i % GROUP_LINES == 0)
			sum_group(p, at, is_first && !i);
		p->wrong = _mm512_mask_ternarylogic_epi32(p->wrong, compared,
							  (__m512i)LANES_STEP(p->a, p->b),
							  _mm512_loadu_si512(at), A_OR_B_XOR_C);
	}
}

static TARGET bool matches(const char *cell, size_t bytes, uint64_t seed, const struct write_id *id)
{
	struct pass p = { 0 };
	struct lanes lanes;
	tag_words first;
	uint32_t stored;

	tag_of_span(&first, id, id->offset);
	lanes_seed(&lanes, seed);
	memcpy(&p.a, lanes.a, sizeof(p.a));
	memcpy(&p.b, lanes.b, sizeof(p.b));
	take_sector(&p, cell, first ^ *tag_step_at(id->offset), true);
	for (size_t at = SECTOR_BYTES; at < bytes; at += SECTOR_BYTES) {
		const uint64_t offset = id->offset + at;

		if (unlikely(offset % TAG_SPAN_BYTES == 0))
			tag_of_span(&first, id, offset);
		take_sector(&p, cell + at, first ^ *tag_step_at(offset), false);
	}
	memcpy(&stored, cell + HEADER_BYTES, sizeof(stored));
	return sum_words(0, (const char *)&p.sum, CACHE_LINE) == stored &&
	       !_mm512_test_epi64_mask(p.wrong, p.wrong) &&
	       _mm256_testz_si256((__m256i)p.wrong_in_tags, (__m256i)p.wrong_in_tags);
}

static TARGET void find_powers(void)
{
	static const char zeros[GROUP_BYTES];

	powers = _mm_set_epi64x((long long)sum_words(1, zeros, GROUP_BYTES - 8),
				(long long)sum_words(1, zeros, GROUP_BYTES));
}

static __attribute__((constructor)) void choose_path(void)
{
	__builtin_cpu_init();
	if (!__builtin_cpu_supports("avx512f") || !__builtin_cpu_supports("vpclmulqdq"))
		return;
	find_powers();
	one_pass_matches = matches;
}

#endif
