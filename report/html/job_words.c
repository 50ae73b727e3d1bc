/* Says in words what each job of a result did. */
#include "lib/quantity.h"
#include "report/html/scale.h"
#include "report/html/sections.h"
#include "report/runs/formats.h"

#define MOST_VALUES 8

struct sentence {
	struct pool *pool;
	const struct result *result;
	const struct job_result *job;
	struct table varied; /* the options that a sweep gave this job several values of */
	bool doubts_globals; /* the global options of the result were not this job's */
	text_list parts;
};

#define say(s, ...) (*vec_push((s)->pool, &(s)->parts) = pool_printf((s)->pool, __VA_ARGS__))

static const struct {
	const char *rw, *words;
} patterns[] = {
	{ "read", "sequential reads" },
	{ "write", "sequential writes" },
	{ "trim", "sequential trims" },
	{ "randread", "random reads" },
	{ "randwrite", "random writes" },
	{ "randtrim", "random trims" },
	{ "rw readwrite", "sequential reads and writes" },
	{ "randrw", "random reads and writes" },
	{ "trimwrite", "sequential trims and writes" },
	{ "randtrimwrite", "random trims and writes" },
};

/* NULL if the sweep varies it, or it is not known. A job's own value hides a global one. */
static const char *value_of(struct sentence *s, const char *name, const char *otherwise)
{
	const char *value = option_text_of(&s->job->options, name);

	if (table_find(&s->varied, name))
		return NULL;
	if (value || s->doubts_globals)
		return value;
	value = fact_named(&s->job->other_globals, name)
			? fact_text(&s->job->other_globals, name)
			: option_text_of(&s->result->global_options, name);
	return value ? value : otherwise;
}

/* NULL if it is absent, varied or 0. */
static const char *if_set(struct sentence *s, const char *name)
{
	const char *value = value_of(s, name, NULL);

	return value && strcmp(value, "0") != 0 ? value : NULL;
}

/* A list or a range stays as it was typed. */
static const char *size_words(struct sentence *s, const char *text)
{
	struct error ignored = { 0 };
	uint64_t bytes;

	if (parse_size(text, s->job->style.kb_base, &bytes, &ignored))
		return text;
	return pool_strdup(s->pool, size_label(bytes).text);
}

static const char *pattern_words(struct sentence *s)
{
	const char *rw = value_of(s, "rw", "read");

	for (size_t i = 0; rw && i < ARRAY_SIZE(patterns); i++)
		if (text_has_word(patterns[i].rw, pool_strndup(s->pool, rw, strcspn(rw, ":"))))
			return patterns[i].words;
	return "I/O";
}

/* NULL unless the job takes it from the global options. */
static const char *inherited(struct sentence *s, const char *name)
{
	return option_text_of(&s->job->options, name) ? NULL : value_of(s, name, NULL);
}

/*
 * A result of fio or of brio 0.1.0 has no other_globals, so only what the job did can show that
 * it did not inherit the merged [global] sections.
 */
static bool contradicts_globals(struct sentence *s)
{
	const char *size = inherited(s, "bs"), *depth = inherited(s, "iodepth");
	struct error ignored = { 0 };
	uint64_t number;

	for_each_ddir(d) {
		const struct ddir_result *io = &s->job->ddir[d];

		if (!io->ios)
			continue;
		if (inherited(s, "rw") && !strstr(pattern_words(s), ddir_name(d)) &&
		    !(d == DDIR_READ && if_set(s, "verify")))
			return true;
		if (size && !if_set(s, "bssplit") && !if_set(s, "bsrange") &&
		    !parse_size(size, s->job->style.kb_base, &number, &ignored) &&
		    fabs((double)io->bytes / (double)io->ios - (double)number) > (double)number / 4)
			return true;
	}
	return depth && s->job->iodepth && !s->job->goal.target_ns &&
	       !parse_size(depth, 1024, &number, &ignored) && number != s->job->iodepth;
}

static void say_measured_pattern(struct sentence *s)
{
	for_each_ddir(d) {
		const struct ddir_result *io = &s->job->ddir[d];

		if (io->ios)
			say(s, "%ss of %s", ddir_name(d), size_label(io->bytes / io->ios).text);
	}
}

static void say_file_ops(struct sentence *s)
{
	const char *real = value_of(s, "opendir", NULL), *count = value_of(s, "nrfiles", NULL);
	const char *sizes =
		if_set(s, "filesize_split") ? if_set(s, "filesize_split") : if_set(s, "filesize");
	const char *ops = value_of(s, "file_ops", NULL);

	say(s, "operations on whole files%s", ops ? pool_printf(s->pool, " (%s)", ops) : "");
	if (real)
		say(s, "under %s", real);
	else if (count)
		say(s, "%s files%s%s", count, sizes ? " of " : "",
		    sizes ? size_words(s, sizes) : "");
}

static void say_pattern(struct sentence *s)
{
	const char *trace = if_set(s, "read_iolog"), *size = value_of(s, "bs", "4096");
	const char *sizes = if_set(s, "bssplit") ? if_set(s, "bssplit") : if_set(s, "bsrange");
	const double reads = (double)s->job->ddir[DDIR_READ].ios;
	const double writes = (double)s->job->ddir[DDIR_WRITE].ios;
	const char *engine = value_of(s, "ioengine", NULL);

	if (trace)
		say(s, "a replay of %s", trace);
	else if (s->job->moves_no_data || (engine && !strcmp(engine, "cpuio")))
		say(s, "calls that move no data");
	else if (s->doubts_globals && !s->varied.count && !value_of(s, "rw", NULL))
		say_measured_pattern(s);
	else if (sizes)
		say(s, "%s of mixed sizes (%s)", pattern_words(s), sizes);
	else if (size && !table_find(&s->varied, "bssplit") && !table_find(&s->varied, "bsrange"))
		say(s, "%s of %s", pattern_words(s), size_words(s, size));
	else
		say(s, "%s", pattern_words(s));
	if (reads > 0 && writes > 0 && !s->varied.count && !if_set(s, "verify"))
		say(s, "%.0f%% reads", 100 * reads / (reads + writes));
}

static void say_syncs(struct sentence *s, const char *call)
{
	const char *writes = if_set(s, call);

	if (writes && !strcmp(writes, "1"))
		say(s, "%s after each write", call);
	else if (writes)
		say(s, "%s after every %s writes", call, writes);
}

static void say_settings(struct sentence *s)
{
	const char *buffered = value_of(s, "buffered", NULL), *value;

	if (if_set(s, "direct") || (buffered && !strcmp(buffered, "0")))
		say(s, "direct I/O");
	if ((value = value_of(s, "ioengine", s->job->named_file_ops ? NULL : "psync")))
		say(s, "engine %s", value);
	if ((value = value_of(s, "iodepth", "1")))
		say(s, "queue depth %s", value);
	if ((value = if_set(s, "numjobs")) && strcmp(value, "1") != 0)
		say(s, "%s copies", value);
	say_syncs(s, "fsync");
	say_syncs(s, "fdatasync");
	if ((value = if_set(s, "rate_iops")))
		say(s, "at most %s %s", value, s->job->named_file_ops ? "files/s" : "IOPS");
	if ((value = if_set(s, "rate")))
		say(s, "at most %s a second", size_words(s, value));
	if ((value = if_set(s, "verify")))
		say(s, "%s with %s", if_set(s, "verify_only") ? "only checked" : "verified", value);
	if ((value = if_set(s, "size")))
		say(s, "over %s", size_words(s, value));
}

/* Fills in `varied`. */
static text_list sweep_words(struct sentence *s)
{
	const struct result *result = s->result;
	text_list phrases = { 0 };

	vec_for_each(name, &result->swept) {
		struct text_set values = { 0 };

		for (size_t i = 0; i < result->job_count; i++) {
			const char *value = option_text_of(&result->jobs[i].options, *name);

			if (value && !strcmp(result->jobs[i].name, s->job->name))
				text_set_add(s->pool, &values, value);
		}
		if (values.list.count < 2)
			continue;
		*table_place(&s->varied, s->pool, *name) = values.list.items;
		*vec_push(s->pool, &phrases) = pool_printf(
			s->pool, "%s at %s", *name, some_names(s->pool, values.list, MOST_VALUES));
	}
	return phrases;
}

const char *job_words(struct pool *pool, const struct result *result, const struct job_result *job)
{
	struct sentence s = { .pool = pool, .result = result, .job = job };
	const text_list swept = sweep_words(&s);
	const char *copies = value_of(&s, "numjobs", "1"), *text;
	struct error ignored = { 0 };
	uint64_t runtime_ns = 0, count;

	s.doubts_globals = !job->named_file_ops && contradicts_globals(&s);
	if (job->named_file_ops)
		say_file_ops(&s);
	else
		say_pattern(&s);
	say_settings(&s);
	for (unsigned d = 0; d < RESULT_DDIRS; d++)
		runtime_ns = max_u64(runtime_ns, job->ddir[d].runtime_ns);
	if (runtime_ns && !swept.count)
		say(&s, "for %s", time_label((double)runtime_ns).text);
	text = text_join(pool, &s.parts, ", ");
	if (swept.count)
		text = pool_printf(pool, "%s; with %s", text, text_join(pool, &swept, ", and "));
	if (copies && !parse_size(copies, 1024, &count, &ignored) && job->job_count > count)
		text = pool_printf(pool, "%s; the last of %u jobs that are reported as one", text,
				   job->job_count);
	return text;
}
