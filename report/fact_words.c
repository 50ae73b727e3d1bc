/* Names the facts of an environment, and compares those that bear on speed. */
#include "report/fact_words.h"

#include <inttypes.h>
#include <math.h>

#include "lib/text.h"
#include "report/units.h"

/* Paths, device names and sizes are left out, since they change from one CI run to the next. */
#define SPEED_FACTS                                                                                \
	"kernel architecture cpu_model cpus cpu_governor hosts memory_bytes model file_system "    \
	"mount_options logical_block physical_block write_cache scheduler rotational "             \
	"upper_file_system upper_mount_options"
/* The kernel keeps a little more or less memory for itself at each boot. */
#define MEMORY_TOLERANCE 0.05

enum form {
	AS_IT_IS,
	AS_SIZE,
	AS_PERCENT,
	AS_YES_OR_NO,
};

static const struct wording {
	const char *key, *name;
	enum form form;
} wordings[] = {
	{ "hostname", "host name", AS_IT_IS },
	{ "cpu_model", "CPU", AS_IT_IS },
	{ "cpus", "CPUs", AS_IT_IS },
	{ "cpu_governor", "CPU governor", AS_IT_IS },
	{ "memory_bytes", "memory", AS_SIZE },
	{ "cpu_steal_percent", "CPU steal during the run", AS_PERCENT },
	{ "path", "first file", AS_IT_IS },
	{ "remote", "remote target", AS_IT_IS },
	{ "model", "disk model", AS_IT_IS },
	{ "device_bytes", "capacity", AS_SIZE },
	{ "logical_block", "logical block", AS_SIZE },
	{ "physical_block", "physical block", AS_SIZE },
	{ "direct_io_alignment", "direct I/O alignment", AS_SIZE },
	{ "memory_alignment", "buffer alignment", AS_SIZE },
	{ "largest_request", "largest request", AS_SIZE },
	{ "max_segments", "most segments in a request", AS_IT_IS },
	{ "optimal_io", "optimal I/O size", AS_SIZE },
	{ "discard_granularity", "discard granularity", AS_SIZE },
	{ "scheduler", "I/O scheduler", AS_IT_IS },
	{ "rotational", "rotational", AS_YES_OR_NO },
	{ "loop", "I/O loop", AS_IT_IS },
	{ "huge_page_buffer_bytes", "buffers on huge pages", AS_SIZE },
	{ "mean_call_bytes", "mean call", AS_SIZE },
	{ "mean_request_bytes", "mean request", AS_SIZE },
	{ "read_bytes", "read", AS_SIZE },
	{ "written_bytes", "written", AS_SIZE },
	{ "media_written_bytes", "written to the media", AS_SIZE },
	{ "warning_temperature_minutes", "minutes above the warning temperature", AS_IT_IS },
	{ "critical_temperature_minutes", "minutes above the critical temperature", AS_IT_IS },
	{ "percent_used", "endurance used", AS_PERCENT },
	{ "power_on_hours", "power-on hours", AS_IT_IS },
	{ "critical_warning", "critical warning bits", AS_IT_IS },
};

static struct wording wording_of(const char *key)
{
	for (size_t i = 0; i < ARRAY_SIZE(wordings); i++)
		if (!strcmp(wordings[i].key, key))
			return wordings[i];
	return (struct wording){ key, NULL, AS_IT_IS };
}

/* A key that is not listed reads well as it is. */
const char *fact_name(struct pool *pool, const char *key)
{
	return wording_of(key).name ?: text_replace(pool, key, "_", " ");
}

const char *fact_words(struct pool *pool, const struct evidence *fact)
{
	enum form form;
	double number;

	if (!fact || fact->kind == EVIDENCE_TEXT)
		return fact && fact->text ? fact->text : "";
	form = wording_of(fact->name).form;
	number = fact->kind == EVIDENCE_RATIO ? fact->ratio : (double)fact->count;
	if (form == AS_PERCENT)
		return pool_printf(pool, "%.1f%%", number);
	if (fact->kind == EVIDENCE_RATIO)
		return pool_printf(pool, "%.4g", number);
	if (form == AS_SIZE)
		return fact->count ? pool_strdup(pool, size_label(fact->count).text) : "none";
	if (form == AS_YES_OR_NO)
		return fact->count ? "yes" : "no";
	return pool_printf(pool, "%" PRIu64, fact->count);
}

static bool is_same_fact(const struct evidence *a, const struct evidence *b)
{
	if (a->kind != b->kind || strcmp(a->name, b->name) != 0)
		return false;
	if (a->kind == EVIDENCE_TEXT)
		return !strcmp(a->text, b->text);
	if (a->kind == EVIDENCE_COUNT && !strcmp(a->name, "memory_bytes"))
		return fabs((double)a->count - (double)b->count) <=
		       MEMORY_TOLERANCE * (double)a->count;
	return a->kind == EVIDENCE_COUNT ? a->count == b->count : a->ratio == b->ratio;
}

static bool has_fact(const struct facts *facts, const struct evidence *fact)
{
	vec_for_each(known, facts)
		if (is_same_fact(known, fact))
			return true;
	return false;
}

void add_machine_fact(struct pool *pool, struct facts *machine, struct evidence fact)
{
	if ((fact.kind == EVIDENCE_TEXT && !fact.text) || has_fact(machine, &fact))
		return;
	fact.name = pool_strdup(pool, fact.name);
	if (fact.kind == EVIDENCE_TEXT)
		fact.text = pool_strdup(pool, fact.text);
	*vec_push(pool, machine) = fact;
}

static void add_speed_facts(struct pool *pool, struct facts *machine, const struct facts *facts)
{
	vec_for_each(fact, facts)
		if (text_has_word(SPEED_FACTS, fact->name))
			add_machine_fact(pool, machine, *fact);
}

struct facts machine_facts(struct pool *pool, const struct result *result)
{
	struct facts machine = { 0 };

	if (result->environment) {
		add_speed_facts(pool, &machine, &result->environment->host);
		vec_for_each(facts, &result->environment->storage)
			add_speed_facts(pool, &machine, facts);
	}
	vec_for_each(host, &result->hosts)
		add_speed_facts(pool, &machine, &host->facts);
	return machine;
}

static const char *values_of(struct pool *pool, const struct facts *machine, const char *key)
{
	text_list values = { 0 };

	vec_for_each(fact, machine)
		if (!strcmp(fact->name, key))
			*vec_push(pool, &values) = (char *)fact_words(pool, fact);
	return values.count ? text_join(pool, &values, " and ") : NULL;
}

fact_changes machine_changes(struct pool *pool, struct facts before, struct facts after)
{
	const struct facts sides[] = { before, after };
	fact_changes changes = { 0 };
	text_list keys = { 0 };

	for (size_t s = 0; s < ARRAY_SIZE(sides); s++)
		vec_for_each(fact, &sides[s])
			if (!has_fact(&sides[!s], fact))
				text_list_add(pool, &keys, (char *)fact->name);
	vec_for_each(key, &keys)
		*vec_push(pool, &changes) =
			(struct fact_change){ fact_name(pool, *key), values_of(pool, &before, *key),
					      values_of(pool, &after, *key) };
	return changes;
}
