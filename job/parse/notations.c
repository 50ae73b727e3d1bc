/* The option values that have a syntax of their own, such as rw and bssplit. */
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "engines/loader.h"
#include "job/parse/values.h"
#include "lib/quantity.h"

#define MOST_SIZE_SHARES 64

static int read_kb_base(const struct assignment *a)
{
	if (strcmp(a->text, "1024") != 0 && strcmp(a->text, "1000") != 0)
		return fail(a->err, EINVAL, "this is either 1024 or 1000");
	a->options->kb_base = strtoul(a->text, NULL, 10);
	return 0;
}

static int read_engine(const struct assignment *a)
{
	a->options->ioengine = ioengine_load(a->text, a->err);
	return a->options->ioengine ? 0 : -1;
}

int read_choice_and_argument(const struct assignment *a, const struct choice **choice,
			     const char **argument)
{
	size_t length = strcspn(a->text, ":");

	*argument = a->text[length] ? a->text + length + 1 : NULL;
	if (read_choice(a, text_trim(pool_strndup(a->pool, a->text, length)), choice))
		return -1;
	*(unsigned *)a->field = (*choice)->value;
	return 0;
}

static int read_rw(const struct assignment *a)
{
	struct options *o = a->options;
	const struct choice *choice;
	const char *modifier;

	if (read_choice_and_argument(a, &choice, &modifier))
		return -1;
	o->rw_name = strcmp(choice->word, "readwrite") != 0 ? choice->word : "rw";
	o->rw_modifier = 0;
	if (modifier && parse_signed_size(modifier, (unsigned)o->kb_base, &o->rw_modifier, a->err))
		return -1;
	if ((o->rw & RW_RANDOM) && o->rw_modifier < 0)
		return fail(a->err, ERANGE, "the length of a random run cannot be negative");
	return 0;
}

static int read_file_service(const struct assignment *a)
{
	const struct choice *choice;
	const char *ios;

	if (read_choice_and_argument(a, &choice, &ios))
		return -1;
	if (choice->value > FILES_SKEWED) {
		a->options->file_service_type = FILES_SKEWED;
		a->options->file_service_ios = 1;
		a->options->file_distribution.kind = choice->value - FILES_SKEWED;
		return read_skew(a, ios, &a->options->file_distribution);
	}
	return read_limited(a, ios ? ios : "1", &a->options->file_service_ios);
}

static int read_range_sync(const struct assignment *a)
{
	const char *colon = strchrnul(a->text, ':');
	struct assignment flags = *a;

	flags.text = pool_strndup(a->pool, a->text, (size_t)(colon - a->text));
	if (choices_value.read(&flags))
		return -1;
	return read_limited(a, *colon ? colon + 1 : "1", &a->options->sync_file_range_writes);
}

static int read_memory(const struct assignment *a)
{
	struct options *o = a->options;
	const struct choice *choice;

	if (read_choice_and_argument(a, &choice, &o->mem_path))
		return -1;
	if (o->mem_path && (o->mem < MEMORY_MAPPED || !*o->mem_path))
		return fail(a->err, EINVAL,
			    "only mmap, mmaphuge and mmapshared take a file, as in mmap:FILE");
	return 0;
}

/* Splits at each colon that has no backslash before it. */
static int add_paths(const struct assignment *a, text_list *paths)
{
	char *path = pool_strdup(a->pool, a->text), *out = path;
	size_t before = paths->count;

	for (const char *in = a->text;; in++) {
		if (*in && *in != ':') {
			in += in[0] == '\\' && in[1] == ':';
			*out++ = *in;
			continue;
		}
		*out++ = '\0';
		if (*path)
			*vec_push(a->pool, paths) = path;
		if (!*in)
			break;
		path = out;
	}
	return paths->count > before ? 0 : fail(a->err, EINVAL, "this names no path");
}

/* A name such as /dev/disk/by-path/pci-0000:00:1f.2 is taken whole if it exists. */
static int read_filenames(const struct assignment *a)
{
	text_list *paths = a->field;

	if (!strchr(a->text, ':') || access(a->text, F_OK))
		return add_paths(a, paths);
	*vec_push(a->pool, paths) = pool_strdup(a->pool, a->text);
	return 0;
}

static int read_paths(const struct assignment *a)
{
	*(text_list *)a->field = (text_list){ 0 };
	return read_filenames(a);
}

/* 24k-40k is no size when read as arithmetic, so it is a range. fio takes its lower end. */
static int read_share_bytes(const struct assignment *a, const char *text, uint64_t *bytes)
{
	struct range range;

	if (!read_limited(a, text, bytes))
		return 0;
	if (!strchr(text, '-') || read_bounds(a, text, &range))
		return -1;
	*bytes = range.low;
	a->options->bssplit_has_range = true;
	return 0;
}

/* Leaves the percentage in up_to, or a negative number if it is blank. */
static int read_size_share(const struct assignment *a, const char *text, struct size_share *share)
{
	text_list halves = text_split(a->pool, text, "/");

	share->up_to = -1;
	if (halves.count > 2)
		return fail(a->err, EINVAL, "'%s' is not SIZE/PERCENTAGE", text);
	if (read_share_bytes(a, halves.items[0], &share->bytes))
		return -1;
	if (halves.count == 1 || !*halves.items[1])
		return 0;
	if (parse_decimal(without_percent_sign(a->pool, halves.items[1]), &share->up_to, a->err))
		return -1;
	return share->up_to < 0 ? fail(a->err, ERANGE, "a percentage cannot be negative") : 0;
}

static int by_size(const void *a, const void *b)
{
	const struct size_share *x = a, *y = b;

	return (x->bytes > y->bytes) - (x->bytes < y->bytes);
}

static int read_split(const struct assignment *a)
{
	text_list entries = text_split(a->pool, a->text, ":");
	struct size_share *shares = pool_new(a->pool, struct size_share, entries.count);
	unsigned blanks = 0, count = 0;
	double given = 0, sum = 0;

	vec_for_each(entry, &entries) {
		if (!**entry)
			continue;
		if (read_size_share(a, *entry, &shares[count]))
			return -1;
		blanks += shares[count].up_to < 0;
		given += shares[count].up_to < 0 ? 0 : shares[count].up_to;
		count += shares[count].up_to != 0;
	}
	if (count > MOST_SIZE_SHARES)
		return fail(a->err, ERANGE, "the most sizes allowed is %d", MOST_SIZE_SHARES);
	if (given > 100.001 || !count)
		return fail(a->err, ERANGE, "the percentages add up to %g, not 100", given);

	qsort(shares, count, sizeof(*shares), by_size);
	for (unsigned i = 0; i < count; i++) {
		sum += shares[i].up_to < 0 ? (100 - given) / blanks : shares[i].up_to;
		shares[i].up_to = sum;
	}
	/* Percentages that fall short of 100, such as three of 33, keep their proportions. */
	for (unsigned i = 0; i < count; i++)
		shares[i].up_to /= sum;
	*(struct size_rule *)a->field = (struct size_rule){
		.min = shares[0].bytes,
		.max = shares[count - 1].bytes,
		.step = shares[0].bytes,
		.shares = shares,
		.share_count = count,
	};
	return 0;
}

static int read_bssplit(const struct assignment *a)
{
	a->options->bssplit_has_range = false;
	return read_each_ddir(a, sizeof(struct size_rule), read_split);
}

static int read_size_split(const struct assignment *a)
{
	struct options scratch = *a->options;
	struct assignment own = *a;

	own.options = &scratch;
	scratch.bssplit_has_range = false;
	if (read_split(&own))
		return -1;
	return scratch.bssplit_has_range
		       ? fail(a->err, EINVAL, "each share has one size; for a range, use filesize")
		       : 0;
}

/* It replaces an earlier bssplit, which would otherwise outrank it. */
static int read_bsrange(const struct assignment *a)
{
	memset(a->options->bssplit, 0, sizeof(a->options->bssplit));
	a->options->bssplit_has_range = false;
	return read_each_ddir(a, sizeof(struct range), range_value.read);
}

static int read_cpus(const struct assignment *a)
{
	uint64_t cpu_count = min_u64((uint64_t)sysconf(_SC_NPROCESSORS_CONF), CPU_SETSIZE);
	text_list spans = text_split(a->pool, a->text, ",");
	cpu_set_t *cpus = pool_new(a->pool, cpu_set_t, 1);

	vec_for_each(span, &spans) {
		struct range range = { 0, cpu_count - 1 };

		if (!**span && span != spans.items)
			continue;
		if (strcasecmp(*span, "all") != 0 && read_bounds(a, *span, &range))
			return -1;
		if (range.high >= cpu_count)
			return fail(a->err, ERANGE, "this machine's CPUs are numbered from 0 to %u",
				    (unsigned)cpu_count - 1);
		for (uint64_t cpu = range.low; cpu <= range.high; cpu++)
			CPU_SET(cpu, cpus);
	}
	*(const cpu_set_t **)a->field = cpus;
	return 0;
}

/* As in 50:99,9. A list that rises, such as 50,99, has no such reading. */
static bool has_decimal_comma(const struct assignment *a)
{
	const text_list items = text_split(a->pool, a->text, ":");

	vec_for_each(item, &items) {
		char *end;
		const unsigned long whole = strtoul(*item, &end, 10);

		if (*end == ',' && isdigit((unsigned char)end[1]) &&
		    strtoul(end + 1, &end, 10) <= whole && !*end)
			return true;
	}
	return false;
}

static int read_percentiles(const struct assignment *a)
{
	text_list parts = text_split(a->pool, a->text, ":,");
	struct percentile_list *list = a->field;

	if (has_decimal_comma(a))
		return fail(
			a->err, EINVAL,
			"this comma could be a decimal point; write 99.9 for a fraction, or 99:50 for two percentiles");
	if (parts.count > MAX_PERCENTILES)
		return fail(a->err, ERANGE, "the most percentiles allowed is %d", MAX_PERCENTILES);
	list->count = 0;
	vec_for_each(part, &parts) {
		unsigned at = 0;
		double value;

		if (!**part && list->count)
			continue;
		if (parse_decimal(without_percent_sign(a->pool, *part), &value, a->err))
			return -1;
		if (value <= 0 || value > 100)
			return fail(a->err, ERANGE, "a percentile is above 0 and at most 100");
		while (at < list->count && list->values[at] < value)
			at++;
		if (at < list->count && list->values[at] == value)
			continue;
		memmove(&list->values[at + 1], &list->values[at],
			(list->count++ - at) * sizeof(value));
		list->values[at] = value;
	}
	return 0;
}

/*
 * A limit may have a fraction, as in iops_slope:0.5. One that is no percentage may have a unit;
 * a bare latency is in microseconds.
 */
static int read_steady_limit(const struct assignment *a, const char *text, struct steady_goal *goal)
{
	const char *number = without_percent_sign(a->pool, text);
	uint64_t whole;

	goal->is_percent = number != text;
	if (!goal->is_percent && (goal->criterion & STEADY_LATENCY)) {
		if (parse_time(text, NS_PER_US, &whole, a->err))
			return -1;
		goal->limit = (double)whole;
		return 0;
	}
	if (!parse_decimal(number, &goal->limit, a->err))
		return goal->limit < 0 ? fail(a->err, ERANGE, "the limit cannot be negative") : 0;
	if (goal->is_percent || parse_size(text, (unsigned)a->options->kb_base, &whole, a->err))
		return -1;
	goal->limit = (double)whole;
	return 0;
}

static int read_steadystate(const struct assignment *a)
{
	text_list parts = text_split(a->pool, a->text, ":");
	struct steady_goal *goal = a->field;
	const struct choice *choice;

	if (read_choice(a, parts.items[0], &choice))
		return -1;
	if (parts.count != 2 || !*parts.items[1])
		return fail(a->err, EINVAL, "this takes a criterion and a limit, as in %s:0.5%%",
			    choice->word);
	goal->criterion = choice->value;
	return read_steady_limit(a, parts.items[1], goal);
}

static int read_gtod_reduce(const struct assignment *a)
{
	struct options *o = a->options;

	if (boolean_value.read(a))
		return -1;
	o->disable_clat = o->disable_slat = o->disable_lat;
	o->clat_percentiles = !o->disable_lat;
	return 0;
}

/* clang-format off */
const struct value_type
	kb_base_value = { .description = "1024 or 1000", .read = read_kb_base },
	engine_value = { .description = "engine name", .read = read_engine },
	rw_value = { .description = "choice, with optional :N", .read = read_rw },
	file_service_value = { .description = "choice, with optional :N", .read = read_file_service },
	range_sync_value = { .description = "choice,choice:N", .read = read_range_sync },
	memory_value = { .description = "choice, with optional :FILE", .read = read_memory },
	paths_value = { .description = "paths", .read = read_paths },
	filenames_value = { .description = "paths", .read = read_filenames },
	bssplit_value = { .description = "SIZE/PERCENTAGE:..., or read,write,trim", .read = read_bssplit },
	size_split_value = { .description = "SIZE/PERCENTAGE:...", .read = read_size_split },
	bsrange_value = { .description = "range, or read,write,trim", .read = read_bsrange },
	cpus_value = { .description = "CPU list, such as 0,4-7", .read = read_cpus },
	percentiles_value = { .description = "decimals separated by colons or commas", .read = read_percentiles },
	steadystate_value = { .description = "criterion:limit, or criterion:percentage", .read = read_steadystate },
	gtod_reduce_value = { .description = "0 or 1", .read = read_gtod_reduce, .need = VALUE_BOOLEAN };
/* clang-format on */
