/* The environment, in words and units. */
#include <ctype.h>

#include "report/additions.h"
#include "report/fact_words.h"
#include "report/html/sections.h"

#define MOST_FACT_LISTS 12

static void put_fact_list(struct document *doc, const struct facts *facts)
{
	fputs("<dl>", doc->out);
	vec_for_each(fact, facts) {
		const char *text = fact_words(doc->pool, fact);
		char *name = pool_strdup(doc->pool, fact_name(doc->pool, fact->name));

		if (!*text)
			continue;
		*name = (char)toupper((unsigned char)*name);
		put_element(doc, "dt", name);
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
	facts_list drives = { 0 };

	if (!environment)
		return;
	begin_section(doc, "Environment");
	if (result->hosts.count > 1)
		put_note(doc, "The machine is that of the first host.");
	put_fact_list(doc, &environment->host);
	put_fact_lists(doc, "Storage", &environment->storage, environment->storage.count == 1);
	vec_for_each(drive, &result->drives)
		*vec_push(doc->pool, &drives) = drive_in_words(doc->pool, drive);
	put_fact_lists(doc, DRIVES_TITLE, &drives, drives.count == 1);
	put_fact_lists(doc, "Engines", &environment->engines, false);
	put_fact_lists(doc, "Raw devices", &result->raw, false);
	end_section(doc);
}
