/* The values of ignore_error, cpumask and the NUMA options. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "job/parse/values.h"

#define HIGHEST_ERRNO 4095

/* The C library knows each number by one name only. */
static const struct choice errno_synonyms[] = {
	{ "EWOULDBLOCK", EWOULDBLOCK },
	{ "ENOTSUP", ENOTSUP },
	{ "EDEADLOCK", EDEADLOCK },
};

/* 0 if the text is no error's name or number. */
static int errno_of(const char *text)
{
	char *end;
	long number = strtol(text, &end, 0);

	if (!*end)
		return number >= -HIGHEST_ERRNO && number <= HIGHEST_ERRNO ? abs((int)number) : 0;
	for (size_t i = 0; i < ARRAY_SIZE(errno_synonyms); i++)
		if (!strcasecmp(text, errno_synonyms[i].word))
			return (int)errno_synonyms[i].value;
	for (int code = 1; code <= HIGHEST_ERRNO; code++)
		if (strerrorname_np(code) && !strcasecmp(text, strerrorname_np(code)))
			return code;
	return 0;
}

static int read_errnos(const struct assignment *a)
{
	text_list classes = text_split(a->pool, a->text, ",");
	errno_list *lists = a->field;

	if (classes.count > ERROR_CLASS_COUNT)
		return fail(
			a->err, EINVAL,
			"this takes at most three lists, read,write,verify; within a list, use colons");
	memset(lists, 0, ERROR_CLASS_COUNT * sizeof(*lists));
	for (size_t i = 0; i < classes.count; i++) {
		text_list words = text_split(a->pool, classes.items[i], ":");

		vec_for_each(word, &words) {
			int code = errno_of(*word);

			if (code)
				*vec_push(a->pool, &lists[i]) = code;
			else if (**word)
				return fail(
					a->err, EINVAL,
					"'%s' is not an error's name or number, such as ENOSPC or 28",
					*word);
		}
	}
	return 0;
}

static int read_cpu_mask(const struct assignment *a)
{
	const unsigned cpu_count = (unsigned)sysconf(_SC_NPROCESSORS_CONF);
	cpu_set_t *cpus = pool_new(a->pool, cpu_set_t, 1);
	uint64_t mask;

	if (read_limited(a, a->text, &mask))
		return -1;
	if (log2_floor(mask) >= cpu_count)
		return fail(a->err, ERANGE,
			    "this includes CPU %u, and this machine's are numbered from 0 to %u",
			    log2_floor(mask), cpu_count - 1);
	for (unsigned cpu = 0; cpu <= log2_floor(mask); cpu++)
		if (mask >> cpu & 1)
			CPU_SET(cpu, cpus);
	*(const cpu_set_t **)a->field = cpus;
	return 0;
}

#if HAVE_NUMA
static int read_node_cpus(const struct assignment *a)
{
	cpu_set_t *cpus = pool_new(a->pool, cpu_set_t, 1);

	*(const cpu_set_t **)a->field = cpus;
	return nodes_find_cpus(a->text, cpus, a->err);
}

static int read_node_policy(const struct assignment *a)
{
	text_list parts = text_split(a->pool, a->text, ":");
	struct numa_policy *policy = pool_new(a->pool, struct numa_policy, 1);
	const struct choice *mode;

	if (parts.count > 2)
		return fail(a->err, EINVAL, "this is a mode and its nodes, as in bind:0,2-3");
	if (read_choice(a, parts.items[0], &mode))
		return -1;
	*(const struct numa_policy **)a->field = policy;
	return nodes_make_policy(mode->value, parts.count > 1 ? parts.items[1] : "", policy,
				 a->err);
}
#else
static int read_node_cpus(const struct assignment *a)
{
	return fail(a->err, ENOTSUP, "this needs libnuma; install libnuma-dev and build again");
}

#define read_node_policy read_node_cpus
#endif

/* clang-format off */
const struct value_type
	errnos_value = { .description = "errors separated by colons, for read,write,verify",
			 .read = read_errnos },
	cpu_mask_value = { .description = "bit mask", .read = read_cpu_mask },
	node_cpus_value = { .description = "node list, such as 0,2-3", .read = read_node_cpus },
	node_policy_value = { .description = "mode, or mode:nodes", .read = read_node_policy };
/* clang-format on */
