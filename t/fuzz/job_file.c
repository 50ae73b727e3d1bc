/* A job file, through planning. What follows a form feed is the file "other", for includes. */
#include "job/parse/script.h"
#include "job/plan.h"
#include "job/plan/plans.h"
#include "t/fuzz/fuzz.h"

/* Planning takes time for each copy of a job, and finds nothing new in the hundredth. */
#define MOST_COPIES 64

static bool has_few_copies(struct pool *pool, const struct script *script)
{
	struct error err = { 0 };
	struct options options;

	vec_for_each(section, &script->sections)
		if (!options_read(pool, script->expansion, section->settings, &options, &err) &&
		    options.numjobs > MOST_COPIES)
			return false;
	return true;
}

/* Every setting with its line, or NULL if the file is refused. */
static const char *read_job(struct pool *pool, const char *name, struct script *script)
{
	struct error err = { 0 };
	const char *text = "";

	*script = (struct script){ .pool = pool, .expansion = pool_new(pool, struct expansion, 1) };
	if (refused(script_read_file(script, name, &err), &err))
		return NULL;
	vec_for_each(section, &script->sections) {
		uint64_t hash = 0;

		vec_for_each(s, &section->settings)
			hash = 31 * hash + text_hash(s->row->name) +
			       text_hash(s->value ? s->value : "") +
			       text_hash(strrchr(s->origin, ':'));
		text = pool_printf(pool, "%s[%s] %jx", text, section->title, (uintmax_t)hash);
	}
	return text;
}

static void check_windows_copy(struct pool *pool, const char *input, const char *clean)
{
	const char *copy =
		pool_printf(pool, "\xef\xbb\xbf%s", text_replace(pool, input, "\n", "\r\n"));
	struct script script;
	const char *read;

	offer_file("copy", copy, strlen(copy));
	read = read_job(pool, "copy", &script);
	must(read && !strcmp(read, clean), "a byte-order mark and CRLF change the jobs");
}

bool fuzz_one(struct pool *pool, char *input, size_t bytes)
{
	const struct plan_request request = { .log_tag = "",
					      .aux_path = ".",
					      .ceiling = { GIB, "the test allows" },
					      .skip_files = true };
	char *other = memchr(input, '\f', bytes);
	struct error err = { 0 };
	struct script script;
	struct plan_set set;
	const char *clean;

	offer_file("job", input, other ? (size_t)(other - input) : bytes);
	if (other) {
		*other++ = '\0';
		offer_file("other", other, bytes - (size_t)(other - input));
	}
	clean = read_job(pool, "job", &script);
	if (!clean)
		return false;
	if (!strchr(input, '\r') && *input != '\xef')
		check_windows_copy(pool, input, clean);
	if (!has_few_copies(pool, &script) ||
	    refused(plans_make(pool, &script, &request, &set, &err), &err))
		return false;
	vec_for_each(plan, &set.plans) {
		must(plan->iodepth && plan->iodepth <= MAX_IODEPTH, "iodepth=%u", plan->iodepth);
		must(plan->stage < set.stage_count && plan->group < set.group_count, "job %s",
		     plan->name);
	}
	return set.plans.count;
}
