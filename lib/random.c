/* Fresh seeds, and random bytes in bulk. */
#include "lib/random.h"

#include <string.h>
#include <time.h>
#include <unistd.h>

#define LANES 8

uint64_t fresh_seed(void)
{
	struct timespec now;

	clock_gettime(CLOCK_REALTIME, &now);
	return derive_seed((uint64_t)now.tv_sec * NS_PER_SEC + (uint64_t)now.tv_nsec,
			   (uint64_t)gettid());
}

/*
 * Eight xorshift128+ generators side by side, which make a cache line at each step. There is a form
 * for each width of register, since a vector that is any wider would live in memory.
 */
/* clang-format off */
#define DEFINE_FILL(name, vector_bytes)                                                  \
	void name(char *out, size_t lines, uint64_t state[2][LANES])                     \
	{                                                                                \
		typedef uint64_t vector __attribute__((vector_size(vector_bytes)));      \
		vector a[CACHE_LINE / (vector_bytes)], b[ARRAY_SIZE(a)];                 \
                                                                                         \
		memcpy(a, state[0], sizeof(a));                                          \
		memcpy(b, state[1], sizeof(b));                                          \
		for (; lines; lines--, out += CACHE_LINE) {                              \
			_Pragma("GCC unroll 4")                                          \
			for (size_t i = 0; i < ARRAY_SIZE(a); i++) {                     \
				const vector t = a[i] ^ (a[i] << 23), sum = a[i] + b[i]; \
                                                                                         \
				memcpy(out + i * sizeof(sum), &sum, sizeof(sum));        \
				a[i] = b[i];                                             \
				b[i] ^= t ^ (t >> 18) ^ (b[i] >> 5);                     \
			}                                                                \
		}                                                                        \
		memcpy(state[0], a, sizeof(a));                                          \
		memcpy(state[1], b, sizeof(b));                                          \
	}

static DEFINE_FILL(fill_by_16, 16)
#ifdef __x86_64__
static __attribute__((target("avx2"))) DEFINE_FILL(fill_by_32, 32)
static __attribute__((target("avx512f"))) DEFINE_FILL(fill_by_64, 64)
#endif

unsigned widest_vector_bytes(void)
/* clang-format on */
{
#ifdef __x86_64__
	return __builtin_cpu_supports("avx512f") ? 64 : __builtin_cpu_supports("avx2") ? 32 : 16;
#else
	return 16;
#endif
}

void random_fill_by(unsigned vector_bytes, void *buffer, size_t bytes, uint64_t seed)
{
	const size_t lines = bytes / CACHE_LINE;
	struct rng rng = { mix64(seed) };
	uint64_t state[2][LANES];

	for (unsigned i = 0; i < LANES; i++) {
		state[0][i] = rng_next(&rng);
		state[1][i] = rng_next(&rng);
	}
	switch (vector_bytes) {
#ifdef __x86_64__
	case 64:
		fill_by_64(buffer, lines, state);
		break;
	case 32:
		fill_by_32(buffer, lines, state);
		break;
#endif
	default:
		fill_by_16(buffer, lines, state);
	}
	for (unsigned i = 0; i < LANES; i++)
		state[0][i] += state[1][i];
	memcpy((char *)buffer + lines * CACHE_LINE, state[0], bytes % CACHE_LINE);
}

void random_fill(void *buffer, size_t bytes, uint64_t seed)
{
	random_fill_by(widest_vector_bytes(), buffer, bytes, seed);
}
