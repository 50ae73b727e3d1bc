/* What a job ran on and with, as names and values, and what changed from one result to the next. */
#include "report/fact_words.h"
#include "report/trend/trend.h"

/* These often have the date in them. */
#define UNMARKED_OPTIONS                                                                           \
	"name description filename directory randseed write_bw_log write_iops_log write_lat_log "  \
	"write_hist_log write_iolog"

static void add_text(struct pool *pool, struct facts *machine, const char *name, const char *text)
{
	add_machine_fact(pool, machine, (struct evidence){ name, EVIDENCE_TEXT, .text = text });
}

/* A mark decides no verdict, so the program and the disks' names count too. */
struct facts machine_of(struct pool *pool, const struct result *result)
{
	struct facts machine = machine_facts(pool, result);

	add_text(pool, &machine, "program", result->program);
	if (result->environment) {
		vec_for_each(facts, &result->environment->storage) {
			const struct evidence *device = fact_named(facts, "device");

			if (device)
				add_machine_fact(pool, &machine, *device);
		}
	}
	/* fio records only the names of its disks. */
	for (size_t i = 0; !result->environment && i < result->disk_count; i++)
		add_text(pool, &machine, "disk", result->disks[i].name);
	return machine;
}

struct option_texts options_of(struct pool *pool, const struct reading *reading)
{
	/* A job's own value hides a global one. */
	const struct option_texts sources[] = { reading->job->options, reading->global_options };
	VEC(struct option_text) list = { 0 };

	for (size_t s = 0; s < ARRAY_SIZE(sources); s++) {
		for (size_t i = 0; i < sources[s].count; i++) {
			const struct option_text *option = &sources[s].items[i];
			const struct option_texts known = { list.items, list.count };

			if (!text_has_word(UNMARKED_OPTIONS, option->name) &&
			    !option_text_of(&known, option->name))
				*vec_push(pool, &list) = (struct option_text){
					pool_strdup(pool, option->name),
					pool_strdup(pool, *option->value ? option->value : "1")
				};
		}
	}
	return (struct option_texts){ list.items, list.count };
}

static void add_change(struct pool *pool, text_list *phrases, const char *name, const char *before,
		       const char *after)
{
	if (before && after && strcmp(before, after) != 0)
		text_list_add(pool, phrases,
			      pool_printf(pool, "%s: %s to %s", name, before, after));
}

static void add_option_changes(struct pool *pool, text_list *phrases, struct option_texts before,
			       struct option_texts after)
{
	for (size_t i = 0; i < before.count + after.count; i++) {
		const char *name = i < before.count ? before.items[i].name
						    : after.items[i - before.count].name;

		add_change(pool, phrases, name, option_text_of(&before, name) ?: "unset",
			   option_text_of(&after, name) ?: "unset");
	}
}

void mark_setup_changes(struct pool *pool, struct history *history)
{
	for (size_t i = 1; i < history->samples.count; i++) {
		struct trend_sample *sample = &history->samples.items[i];
		const fact_changes changes =
			machine_changes(pool, sample[-1].result->machine, sample->result->machine);
		text_list phrases = { 0 };

		/* A fact that one result lacks is only unknown. */
		vec_for_each(change, &changes)
			add_change(pool, &phrases, change->name, change->before, change->after);
		add_option_changes(pool, &phrases, sample[-1].options, sample->options);
		sample->mark = phrases.count ? text_join(pool, &phrases, "; ") : NULL;
		vec_for_each(phrase, &phrases)
			text_list_add(pool, &sample->result->marks, *phrase);
	}
}
