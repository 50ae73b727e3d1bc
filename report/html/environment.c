/* The environment, in words and units. */
#include <inttypes.h>

#include "report/html/scale.h"
#include "report/html/sections.h"

#define MOST_FACT_LISTS 12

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
	{ "hostname", "Host name", AS_IT_IS },
	{ "cpu_model", "CPU", AS_IT_IS },
	{ "cpus", "CPUs", AS_IT_IS },
	{ "cpu_governor", "CPU governor", AS_IT_IS },
	{ "memory_bytes", "Memory", AS_SIZE },
	{ "cpu_steal_percent", "CPU steal during the run", AS_PERCENT },
	{ "path", "First file", AS_IT_IS },
	{ "device_bytes", "Capacity", AS_SIZE },
	{ "logical_block", "Logical block", AS_SIZE },
	{ "physical_block", "Physical block", AS_SIZE },
	{ "direct_io_alignment", "Direct I/O alignment", AS_SIZE },
	{ "memory_alignment", "Buffer alignment", AS_SIZE },
	{ "largest_request", "Largest request", AS_SIZE },
	{ "max_segments", "Most segments in a request", AS_IT_IS },
	{ "optimal_io", "Optimal I/O size", AS_SIZE },
	{ "discard_granularity", "Discard granularity", AS_SIZE },
	{ "scheduler", "I/O scheduler", AS_IT_IS },
	{ "rotational", "Rotational", AS_YES_OR_NO },
	{ "loop", "I/O loop", AS_IT_IS },
	{ "huge_page_buffer_bytes", "Buffers on huge pages", AS_SIZE },
	{ "mean_call_bytes", "Mean call", AS_SIZE },
	{ "mean_request_bytes", "Mean request", AS_SIZE },
};

/* A key that is not listed reads well as it is: "mount_point" is "Mount point". */
static struct wording wording_of(struct pool *pool, const char *key)
{
	char *name;

	for (size_t i = 0; i < ARRAY_SIZE(wordings); i++)
		if (!strcmp(wordings[i].key, key))
			return wordings[i];
	name = pool_strdup(pool, text_replace(pool, key, "_", " "));
	if (*name >= 'a' && *name <= 'z')
		*name += 'A' - 'a';
	return (struct wording){ key, name, AS_IT_IS };
}

const char *fact_words(struct pool *pool, const struct evidence *fact)
{
	enum form form;
	double number;

	if (!fact || fact->kind == EVIDENCE_TEXT)
		return fact && fact->text ? fact->text : "";
	form = wording_of(pool, fact->name).form;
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

static void put_fact_list(struct document *doc, const struct facts *facts)
{
	fputs("<dl>", doc->out);
	vec_for_each(fact, facts) {
		const char *text = fact_words(doc->pool, fact);

		if (!*text)
			continue;
		put_element(doc, "dt", wording_of(doc->pool, fact->name).name);
		put_element(doc, "dd", text);
	}
	fputs("</dl>\n", doc->out);
}

static void put_fact_lists(struct document *doc, const char *title, const facts_list *lists,
			   bool is_open)
{
	if (!lists->count)
		return;
	fprintf(doc->out, "<details%s><summary>%s</summary>", is_open ? " open" : "", title);
	for (size_t i = 0; i < lists->count && i < MOST_FACT_LISTS; i++)
		put_fact_list(doc, &lists->items[i]);
	put_left_out(doc, lists->count, MOST_FACT_LISTS, "entries");
	fputs("</details>\n", doc->out);
}

void put_environment_facts(struct document *doc, const struct result *result)
{
	const struct environment *environment = result->environment;

	if (!environment)
		return;
	begin_section(doc, "Environment");
	if (result->hosts.count > 1)
		put_note(doc, "The machine is that of the first host.");
	put_fact_list(doc, &environment->host);
	put_fact_lists(doc, "Storage", &environment->storage, environment->storage.count == 1);
	put_fact_lists(doc, "Engines", &environment->engines, false);
	put_fact_lists(doc, "Raw devices", &result->raw, false);
	end_section(doc);
}
