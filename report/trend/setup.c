/* What a job ran on and with, as names and values, and what changed from one result to the next. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "report/trend/trend.h"

#define MACHINE_FACTS                                                                              \
	"kernel architecture cpu_model cpus cpu_governor hosts memory_bytes device model "         \
	"file_system mount_options logical_block physical_block write_cache scheduler rotational " \
	"upper_file_system upper_mount_options"
/* These often have the date in them. */
#define UNMARKED_OPTIONS                                                                           \
	"name description filename directory randseed write_bw_log write_iops_log write_lat_log "  \
	"write_hist_log write_iolog"
/* The kernel keeps a little more or less memory for itself at each boot. */
#define MEMORY_TOLERANCE 0.05

typedef VEC(struct option_text) setting_texts;

static struct option_text *find(const setting_texts *list, const char *name)
{
	vec_for_each(item, list)
		if (!strcmp(item->name, name))
			return item;
	return NULL;
}

/* Several disks or hosts give one name several values. */
static void add_value(struct pool *pool, setting_texts *list, const char *name, const char *value)
{
	struct option_text *known = find(list, name);

	if (!known)
		*vec_push(pool, list) =
			(struct option_text){ pool_strdup(pool, name), pool_strdup(pool, value) };
	else if (strcmp(known->value, value) != 0 && !text_has_word(known->value, value))
		known->value = pool_printf(pool, "%s and %s", known->value, value);
}

static void add_facts(struct pool *pool, setting_texts *list, const struct facts *facts)
{
	for (size_t i = 0; i < facts->count; i++) {
		const struct evidence *fact = &facts->items[i];

		if (text_has_word(MACHINE_FACTS, fact->name) && fact->kind != EVIDENCE_RATIO)
			add_value(pool, list, fact->name,
				  fact->kind == EVIDENCE_TEXT
					  ? fact->text
					  : pool_printf(pool, "%" PRIu64, fact->count));
	}
}

struct option_texts machine_of(struct pool *pool, const struct result *result)
{
	setting_texts list = { 0 };

	if (result->program)
		add_value(pool, &list, "program", result->program);
	if (result->environment) {
		add_facts(pool, &list, &result->environment->host);
		vec_for_each(facts, &result->environment->storage)
			add_facts(pool, &list, facts);
	}
	vec_for_each(host, &result->hosts)
		add_facts(pool, &list, &host->facts);
	/* fio records only the names of its disks. */
	for (size_t i = 0; !result->environment && i < result->disk_count; i++)
		add_value(pool, &list, "disk", result->disks[i].name);
	return (struct option_texts){ list.items, list.count };
}

struct option_texts options_of(struct pool *pool, const struct reading *reading)
{
	/* A job's own value hides a global one. */
	const struct option_texts sources[] = { reading->job->options, reading->global_options };
	setting_texts list = { 0 };

	for (size_t s = 0; s < ARRAY_SIZE(sources); s++) {
		for (size_t i = 0; i < sources[s].count; i++) {
			const struct option_text *option = &sources[s].items[i];

			if (!text_has_word(UNMARKED_OPTIONS, option->name) &&
			    !find(&list, option->name))
				add_value(pool, &list, option->name,
					  *option->value ? option->value : "1");
		}
	}
	return (struct option_texts){ list.items, list.count };
}

static bool is_same(const char *name, const char *before, const char *after)
{
	if (!strcmp(name, "memory_bytes"))
		return fabs(strtod(after, NULL) / strtod(before, NULL) - 1) < MEMORY_TOLERANCE;
	return !strcmp(before, after);
}

/* "unset" stands for a value that one side lacks. If it is NULL, such a value is only unknown. */
static void add_changes(struct pool *pool, text_list *phrases, struct option_texts before,
			struct option_texts after, const char *unset)
{
	for (size_t i = 0; i < before.count + after.count; i++) {
		const char *name = i < before.count ? before.items[i].name
						    : after.items[i - before.count].name;
		const char *old = option_text_of(&before, name),
			   *new = option_text_of(&after, name);

		if (i >= before.count && old)
			continue;
		old = old ? old : unset;
		new = new ? new : unset;
		if (old && new && !is_same(name, old, new))
			*vec_push(pool, phrases) =
				pool_printf(pool, "%s: %s to %s", name, old, new);
	}
}

void mark_setup_changes(struct pool *pool, struct history *history)
{
	for (size_t i = 1; i < history->samples.count; i++) {
		struct trend_sample *sample = &history->samples.items[i];
		text_list phrases = { 0 };

		add_changes(pool, &phrases, sample[-1].result->machine, sample->result->machine,
			    NULL);
		add_changes(pool, &phrases, sample[-1].options, sample->options, "unset");
		sample->mark = phrases.count ? text_join(pool, &phrases, "; ") : NULL;
		vec_for_each(phrase, &phrases)
			text_list_add(pool, &sample->result->marks, *phrase);
	}
}
