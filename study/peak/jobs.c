/* Turns job options into a search space, and a point into job options and a job file. */
#include "study/peak/jobs.h"

#include <fcntl.h>
#include <sched.h>

#define BATCH_OPTIONS                                                                              \
	"iodepth_batch iodepth_batch_complete_min iodepth_batch_complete_max iodepth_low"
#define MOST_IN_FLIGHT 16384
#define MOST_BUFFER_BYTES (256 * MIB)

/* In the order of the bits of enum peak_flag. */
static const char *const flag_options[] = { "registerfiles", "fixedbufs", "hipri",
					    "sqthread_poll" };

const struct setting *peak_setting(const struct script *script, const char *names)
{
	const struct setting *last = NULL;

	vec_for_each(setting, &script->sections.items->settings)
		last = text_has_word(names, setting->row->name) ? setting : last;
	return last;
}

void peak_set(struct script *script, const char *name, const char *value)
{
	script_override(script,
			&(struct setting){ option_find(name), value, .origin = PEAK_ORIGIN });
}

static const struct setting *fixed(const struct script *script, const char *names)
{
	const struct setting *setting = peak_setting(script, names);

	return setting && strcmp(setting->origin, PEAK_ORIGIN) != 0 ? setting : NULL;
}

static bool takes_options(const struct script *script, const struct ioengine *engine)
{
	const struct setting *depth = fixed(script, "iodepth");

	vec_for_each(setting, &script->sections.items->settings)
		if (setting->row->engines && !text_has_word(setting->row->engines, engine->name))
			return false;
	return engine->submit ||
	       (!fixed(script, BATCH_OPTIONS) && (!depth || !strcmp(setting_text(depth), "1")));
}

struct peak_space peak_engines(const struct script *script)
{
	static const char *const names[PEAK_MOST_ENGINES] = { "psync", "libaio", "io_uring" };
	const struct setting *named = fixed(script, "ioengine");
	struct peak_space space = { 0 };

	if (named)
		space.engines[space.engine_count++].name = setting_text(named);
	for (size_t i = 0; !named && i < ARRAY_SIZE(names); i++)
		if (ioengine_find(names[i]) && takes_options(script, ioengine_find(names[i])))
			space.engines[space.engine_count++].name = names[i];
	return space;
}

static unsigned open_flags_of(const struct script *script, const struct plan *plan,
			      const struct ioengine *engine)
{
	unsigned flags = 0;

	for (size_t i = 0; i < ARRAY_SIZE(flag_options); i++) {
		const struct option_row *row = option_find(flag_options[i]);

		if (row && row->engines && text_has_word(row->engines, engine->name) &&
		    !fixed(script, row->name))
			flags |= 1U << i;
	}
	/* Only direct I/O is polled. */
	if (!(plan->file.open_flags & O_DIRECT) && !(engine->flags & ENGINE_PASSTHROUGH))
		flags &= ~(unsigned)PEAK_HIPRI;
	return flags;
}

struct peak_space peak_space_of(const struct script *script, const struct plan *plan)
{
	struct peak_space space = peak_engines(script);
	cpu_set_t cpus = { 0 };

	for (unsigned i = 0; i < space.engine_count; i++) {
		const struct ioengine *engine = fixed(script, "ioengine")
							? plan->engine
							: ioengine_find(space.engines[i].name);

		space.engines[i].has_queue = engine->submit || plan->queue.offloaded;
		space.engines[i].flags = open_flags_of(script, plan, engine);
	}
	space.fixed_depth = fixed(script, "iodepth") ? plan->iodepth : 0;
	space.fixed_jobs = fixed(script, "numjobs") ? plan->clone_count : 0;
	space.has_fixed_batch = fixed(script, BATCH_OPTIONS);
	/* Under cpus_allowed_policy=split, one job's plan does not show the CPUs of the others. */
	if (plan->process.cpus && !fixed(script, "cpus_allowed_policy"))
		cpus = *plan->process.cpus;
	else
		sched_getaffinity(0, sizeof(cpus), &cpus);
	space.cpus = (unsigned)max_u64(1, (uint64_t)CPU_COUNT(&cpus));
	space.most_in_flight = (unsigned)min_u64(
		MOST_IN_FLIGHT,
		MOST_BUFFER_BYTES / max_u64(1, workload_buffer_bytes(&plan->workload)));
	return space;
}

/* 1 is each one's default. */
static void set_count(struct script *script, const char *name, unsigned count)
{
	if (count > 1 && !fixed(script, name))
		peak_set(script, name, pool_printf(script->pool, "%u", count));
}

const char *peak_apply(struct script *script, const struct peak_space *space,
		       struct peak_point point)
{
	const setting_list *settings = &script->sections.items->settings;
	const size_t kept = settings->count - !fixed(script, "ioengine");
	text_list words = { 0 };

	if (!fixed(script, "ioengine"))
		peak_set(script, "ioengine", space->engines[point.engine].name);
	set_count(script, "iodepth", point.depth);
	set_count(script, "iodepth_batch", point.batch);
	set_count(script,
		  point.flags & PEAK_WAITS_FOR_BATCH ? "iodepth_batch_complete_min"
						     : "iodepth_batch_complete_max",
		  point.batch);
	for (size_t i = 0; i < ARRAY_SIZE(flag_options); i++)
		if (point.flags & 1U << i)
			peak_set(script, flag_options[i], "1");
	set_count(script, "numjobs", point.jobs);
	for (const struct setting *added = settings->items + kept;
	     added < settings->items + settings->count; added++)
		*vec_push(script->pool, &words) =
			pool_printf(script->pool, "%s=%s", added->row->name, added->value);
	return words.count ? text_join(script->pool, &words, " ") : "the options as given";
}

/* Rules are for the search, and fio would refuse them. */
static setting_list printed_settings(const struct command *command, const struct script *script)
{
	struct script copy = script_copy(script);
	setting_list printed = { 0 };

	if (command->scratch_name) {
		peak_set(&copy, "filename",
			 text_replace(copy.pool, command->scratch_name, ":", "\\:"));
		peak_set(&copy, "unlink", "1");
	}
	vec_for_each(setting, &copy.sections.items->settings)
		if (!text_has_word("fail_if limit_source figure_name verify_state_save",
				   setting->row->name))
			*vec_push(copy.pool, &printed) = *setting;
	return printed;
}

static char *line_of(struct pool *pool, const struct setting *setting)
{
	const char *value = setting->value;
	const bool needs_quotes =
		value && *value &&
		(strpbrk(value, ";#") || *value == ' ' || value[strlen(value) - 1] == ' ');

	return value ? pool_printf(pool, needs_quotes ? "%s=\"%s\"\n" : "%s=%s\n",
				   setting->row->name, value)
		     : pool_printf(pool, "%s\n", setting->row->name);
}

const char *peak_job_file(const struct command *command, const struct script *script)
{
	const setting_list settings = printed_settings(command, script);
	const char *text = pool_printf(script->pool, "[%s]\n", script->sections.items->title);

	vec_for_each(setting, &settings)
		text = pool_printf(script->pool, "%s%s", text, line_of(script->pool, setting));
	return text;
}

int peak_check_job_file(const struct command *command, const struct script *script,
			struct error *err)
{
	const setting_list settings = printed_settings(command, script);
	struct pool *pool = script->pool;

	vec_for_each(setting, &settings) {
		struct script read = { .pool = pool, .expansion = script->expansion };
		const char *value = setting_text(setting);

		if (strcmp(text_printable(pool, value), value) != 0 ||
		    script_read_text(&read, "the job file",
				     pool_printf(pool, "[job]\n%s", line_of(pool, setting)), err) ||
		    strcmp(setting_text(read.sections.items->settings.items), value) != 0)
			return fail(err, EINVAL,
				    "peak prints a job file, which cannot hold %s=%s%s",
				    setting->row->name, text_printable(pool, value),
				    strcmp(setting->row->name, "filename")
					    ? ""
					    : "; name a symbolic link to the target");
	}
	return 0;
}
