/* Fresh seeds, and random bytes in bulk. */
#include "lib/random.h"

#include <string.h>
#include <time.h>
#include <unistd.h>

#ifdef __x86_64__
#define WIDEST_VECTORS __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define WIDEST_VECTORS
#endif

typedef uint64_t lanes __attribute__((vector_size(CACHE_LINE)));

uint64_t fresh_seed(void)
{
	struct timespec now;

	clock_gettime(CLOCK_REALTIME, &now);
	return derive_seed((uint64_t)now.tv_sec * NS_PER_SEC + (uint64_t)now.tv_nsec,
			   (uint64_t)gettid());
}

/* Eight xorshift128+ generators side by side. */
WIDEST_VECTORS static void fill_lanes(char *out, size_t bytes, uint64_t seed)
{
	struct rng rng = { mix64(seed) };
	lanes a, b, line;

	for (unsigned i = 0; i < 8; i++) {
		a[i] = rng_next(&rng);
		b[i] = rng_next(&rng);
	}
	for (; bytes >= sizeof(line); bytes -= sizeof(line), out += sizeof(line)) {
		lanes t = a ^ (a << 23);

		line = a + b;
		memcpy(out, &line, sizeof(line));
		a = b;
		b = t ^ b ^ (t >> 18) ^ (b >> 5);
	}
	line = a + b;
	memcpy(out, &line, bytes);
}

void random_fill(void *buffer, size_t bytes, uint64_t seed)
{
	fill_lanes(buffer, bytes, seed);
}
