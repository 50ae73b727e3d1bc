/* Names what differs between the sides of a comparison: machines, programs and options. */
#include <errno.h>
#include <inttypes.h>
#include <math.h>

#include "lib/table.h"
#include "lib/text.h"
#include "report/runs/judge.h"

/* The facts that bear on speed. Paths, device names and sizes change from one CI run to the next.
 */
static const char *const telling_facts[] = { "kernel",
					     "architecture",
					     "cpu_model",
					     "cpus",
					     "cpu_governor",
					     "hosts",
					     "memory_bytes",
					     "file_system",
					     "mount_options",
					     "model",
					     "logical_block",
					     "physical_block",
					     "write_cache",
					     "scheduler",
					     "rotational",
					     "upper_file_system",
					     "upper_mount_options" };
/* These may change from one repetition to the next. */
#define INCIDENTAL_OPTIONS                                                                         \
	"name description filename directory randseed runtime ramp_time unlink write_bw_log "      \
	"write_iops_log write_lat_log write_hist_log write_iolog"
/* The kernel keeps a little more or less memory for itself at each boot. */
#define MEMORY_TOLERANCE 0.05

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

static const char *text_of(struct pool *pool, const struct evidence *fact)
{
	if (!fact)
		return NULL;
	if (fact->kind == EVIDENCE_TEXT)
		return fact->text;
	return fact->kind == EVIDENCE_COUNT ? pool_printf(pool, "%" PRIu64, fact->count)
					    : pool_printf(pool, "%g", fact->ratio);
}

static bool is_same_memory(const struct evidence *a, const struct evidence *b)
{
	return !strcmp(a->name, "memory_bytes") && a->kind == EVIDENCE_COUNT &&
	       b->kind == EVIDENCE_COUNT &&
	       fabs((double)a->count - (double)b->count) < MEMORY_TOLERANCE * (double)a->count;
}

/* A fact that only one side has is a difference too. */
static void add_facts(struct differences *d, struct facts one, struct facts other)
{
	for (size_t i = 0; i < ARRAY_SIZE(telling_facts); i++) {
		const struct evidence *a = fact_named(&one, telling_facts[i]);
		const struct evidence *b = fact_named(&other, telling_facts[i]);

		if (!a || !b || !is_same_memory(a, b))
			add(d, telling_facts[i], text_of(d->pool, a), text_of(d->pool, b));
	}
}

static struct facts storage_at(const struct environment *environment, size_t index)
{
	return index < environment->storage.count ? environment->storage.items[index]
						  : (struct facts){ 0 };
}

static void add_environment(struct differences *d, const struct environment *one,
			    const struct environment *other)
{
	add_facts(d, one->host, other->host);
	for (size_t i = 0; i < max_u64(one->storage.count, other->storage.count); i++)
		add_facts(d, storage_at(one, i), storage_at(other, i));
}

static const char *program_of(const struct side *side)
{
	return side->runs.items->program ? side->runs.items->program : "brio";
}

bool note_environments(struct judge *j)
{
	const struct side *sides[] = { &j->request->base, &j->request->new };
	struct differences d = { .pool = j->pool };
	const struct environment *first = NULL;
	bool unknown = false;

	for (size_t i = 0; i < ARRAY_SIZE(sides); i++) {
		vec_for_each(run, &sides[i]->runs) {
			unknown |= !run->environment;
			first = first ? first : run->environment;
			if (run->environment)
				add_environment(&d, first, run->environment);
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
				"the runs of job %s differ in %s; give each workload its own name or folder",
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
