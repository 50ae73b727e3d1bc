/* Decides whether to trust the CPU's counter, and keeps it in step with the kernel's clock. */
#include "lib/clock.h"

#include <stdio.h>
#include <string.h>
#ifdef __x86_64__
#include <cpuid.h>
#endif

/* A pair is good to about 30 ns, so this span gives the rate to a few parts in 10,000. */
#define SHORTEST_SPAN_NS (200 * NS_PER_US)
#define LONGEST_CHECK_GAP_NS (100 * NS_PER_MS)

static bool counter_trusted;
static struct clock_pair anchor;

uint64_t system_clock_ns(clockid_t id)
{
	struct timespec now = { 0 };

	clock_gettime(id, &now);
	return (uint64_t)now.tv_sec * NS_PER_SEC + (uint64_t)now.tv_nsec;
}

static bool counter_is_invariant(void)
{
#ifdef __x86_64__
	unsigned a, b, c, d;

	return __get_cpuid(0x80000007, &a, &b, &c, &d) && (d & 1U << 8);
#else
	return false;
#endif
}

static bool kernel_uses_counter(void)
{
	FILE *file =
		fopen("/sys/devices/system/clocksource/clocksource0/current_clocksource", "re");
	char name[16];
	const bool uses = file && fgets(name, sizeof(name), file) && !strcmp(name, "tsc\n");

	if (file)
		fclose(file);
	return uses;
}

/* The tightest of a few tries, in case one is interrupted. */
static struct clock_pair read_pair(void)
{
	struct clock_pair best = { 0 };
	uint64_t narrowest = NEVER;

	for (int i = 0; i < 4; i++) {
		uint64_t before = clock_ticks(), ns = monotonic_ns(),
			 width = clock_ticks() - before;

		if (width < narrowest) {
			narrowest = width;
			best = (struct clock_pair){ before + width / 2, ns };
		}
	}
	return best;
}

void clock_anchor(void)
{
	counter_trusted = counter_is_invariant() && kernel_uses_counter();
	anchor = read_pair();
}

/* Runs on from base at the rate that closes the gap to "now" over about a second. */
static void set_rate(struct clock *clock, struct clock_pair now, uint64_t own_ns)
{
	uint64_t span_ns = now.ns - clock->checked.ns;
	uint64_t rate = mul_div(span_ns, UINT64_C(1) << 32, now.ticks - clock->checked.ticks);
	uint64_t horizon_ns = max_u64(NS_PER_SEC, 4 * span_ns);

	clock->ns_per_tick = mul_div(rate, horizon_ns + now.ns - own_ns, horizon_ns);
	clock->base = (struct clock_pair){ now.ticks, own_ns };
	clock->checked = now;
	clock->next_check_ns = now.ns + min_u64(10 * span_ns, LONGEST_CHECK_GAP_NS);
}

void clock_init(struct clock *clock, bool allow_counter)
{
	struct clock_pair now;

	*clock = (struct clock){ .checked = anchor, .next_check_ns = NEVER };
	if (!allow_counter || !counter_trusted)
		return;
	do
		now = read_pair();
	while (now.ns - anchor.ns < SHORTEST_SPAN_NS);
	if (now.ticks > anchor.ticks)
		set_rate(clock, now, now.ns);
}

void clock_check(struct clock *clock)
{
	struct clock_pair now = read_pair();
	uint64_t own_ns = clock_ns_at(clock, now.ticks);
	uint64_t gap_ns = max_u64(own_ns, now.ns) - min_u64(own_ns, now.ns);
	uint64_t allowed_ns = NS_PER_MS + (now.ns - clock->checked.ns) / 500;

	if (now.ticks > clock->checked.ticks && gap_ns <= allowed_ns) {
		set_rate(clock, now, own_ns);
		return;
	}
	clock->ns_per_tick = 0;
	clock->base.ns = min_u64(own_ns, now.ns + allowed_ns);
	clock->next_check_ns = NEVER;
}
