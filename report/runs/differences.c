/* Names what differs between the sides of a comparison: machines, programs and options. */
#include <errno.h>

#include "lib/table.h"
#include "lib/text.h"
#include "report/fact_words.h"
#include "report/runs/judge.h"

/* These may change from one repetition to the next. */
#define INCIDENTAL_OPTIONS                                                                         \
	"name description filename directory randseed runtime ramp_time unlink write_bw_log "      \
	"write_iops_log write_lat_log write_hist_log write_iolog"

struct differences {
	struct pool *pool;
	struct table named;
	text_list phrases;
};

static const char *spelt(const char *value)
{
	return !value ? "unset" : *value ? value : "set";
}

static void add(struct differences *d, const char *name, const char *one, const char *other)
{
	if (one == other || (one && other && !strcmp(one, other)) ||
	    !table_add(&d->named, d->pool, name))
		return;
	*vec_push(d->pool, &d->phrases) =
		pool_printf(d->pool, "%s (%s against %s)", name, spelt(one), spelt(other));
}

/* A fact that only one side has is a difference too. */
static void add_machines(struct differences *d, const struct result *one,
			 const struct result *other)
{
	const fact_changes changes = machine_changes(d->pool, machine_facts(d->pool, one),
						     machine_facts(d->pool, other));

	vec_for_each(change, &changes)
		add(d, change->name, change->before ?: "none", change->after ?: "none");
}

static const char *program_of(const struct side *side)
{
	return side->runs.items->program ? side->runs.items->program : "brio";
}

bool note_environments(struct judge *j)
{
	const struct side *sides[] = { &j->request->base, &j->request->new };
	struct differences d = { .pool = j->pool };
	const struct result *first = NULL;
	bool unknown = false;

	for (size_t i = 0; i < ARRAY_SIZE(sides); i++) {
		vec_for_each(run, &sides[i]->runs) {
			unknown |= !run->environment;
			first = first || !run->environment ? first : run;
			if (run->environment)
				add_machines(&d, first, run);
		}
	}
	if (strcmp(program_of(sides[0]), program_of(sides[1])) != 0)
		note(j, "The programs differ: %s against %s.", program_of(sides[0]),
		     program_of(sides[1]));
	if (unknown)
		note(j,
		     "Not every result records its environment, so the machines may differ unseen.");
	if (d.phrases.count)
		note(j, "The environments differ: %s.%s", text_join(d.pool, &d.phrases, ", "),
		     j->request->trusts_environments
			     ? ""
			     : " If that is what you are comparing, add --trust-environments.");
	return d.phrases.count;
}

/* A job's own value hides a global one. */
static const char *value_in_force(const struct reading *reading, const char *name)
{
	const char *own = option_text_of(&reading->job->options, name);

	return own ? own : option_text_of(&reading->global_options, name);
}

static void add_options(struct differences *d, const struct reading *one,
			const struct reading *other, const char *except)
{
	const struct option_texts lists[] = { one->global_options, one->job->options,
					      other->global_options, other->job->options };

	for (const struct option_texts *list = lists; list < lists + ARRAY_SIZE(lists); list++) {
		for (size_t i = 0; i < list->count; i++) {
			const char *name = list->items[i].name;

			if (!text_has_word(except, name))
				add(d, name, value_in_force(one, name),
				    value_in_force(other, name));
		}
	}
}

int check_runs_alike(struct pool *pool, const struct summary *summary, struct error *err)
{
	struct differences d = { .pool = pool };

	vec_for_each(subject, &summary->subjects) {
		vec_for_each(reading, &subject->readings)
			add_options(&d, subject->readings.items, reading, INCIDENTAL_OPTIONS);
		if (d.phrases.count)
			return fail(
				err, EINVAL,
				"the runs of job %s differ in %s; give each workload its own name or directory",
				subject->label, text_join(d.pool, &d.phrases, ", "));
	}
	return 0;
}

void note_options(struct judge *j)
{
	struct differences d = { .pool = j->pool };

	vec_for_each(change, &j->c->changes)
		if (change->base_subject)
			add_options(&d, change->base_subject->readings.items,
				    change->subject->readings.items, "name");
	if (d.phrases.count)
		note(j, "The options differ: %s.", text_join(d.pool, &d.phrases, ", "));
}
