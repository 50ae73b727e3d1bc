/* What was run and where: the job text and the environment. */
#include <inttypes.h>
#include <string.h>

#include "lib/random.h"
#include "lib/table.h"
#include "lib/text.h"
#include "report/html/sections.h"
#include "report/text.h"

#define MOST_SECTIONS 40
#define MOST_FACT_LISTS 12

static bool is_swept(const struct result *result, const char *name)
{
	vec_for_each(swept, &result->swept) {
		if (!strcmp(*swept, name))
			return true;
	}
	return false;
}

static bool is_shown(const struct result *result, const struct option_text *option)
{
	return strcmp(option->name, "name") && !is_swept(result, option->name);
}

/* Its copies, and its other points in a sweep, differ in nothing that is shown. */
static const char *section_key(struct pool *pool, const struct result *result,
			       const struct job_result *job)
{
	uint64_t hash = text_hash(job->name);

	for (size_t i = 0; i < job->options.count; i++) {
		const struct option_text *option = &job->options.items[i];

		if (is_shown(result, option))
			hash = derive_seed(derive_seed(hash, text_hash(option->name)),
					   text_hash(option->value));
	}
	return pool_printf(pool, "%" PRIx64, hash);
}

static void put_section_text(FILE *out, const struct result *result, const char *name,
			     struct option_texts options)
{
	fputc('[', out);
	print_markup_text(out, name);
	fputs("]\n", out);
	for (size_t i = 0; i < options.count; i++) {
		const struct option_text *option = &options.items[i];

		if (!is_shown(result, option))
			continue;
		print_markup_text(out, option->name);
		fputs(*option->value ? "=" : "", out);
		print_markup_text(out, option->value);
		fputc('\n', out);
	}
}

static void put_sweep_comment(struct document *doc, const struct result *result, const char *name)
{
	struct table values = { 0 };
	FILE *out = doc->out;
	char separator = '=';

	fputs("; --sweep=", out);
	print_markup_text(out, name);
	for (size_t i = 0; i < result->job_count; i++) {
		const char *value = option_text_of(&result->jobs[i].options, name);

		if (!value || !table_add(&values, doc->pool, value))
			continue;
		fputc(separator, out);
		print_markup_text(out, value);
		separator = ',';
	}
	fputc('\n', out);
}

void put_job_text(struct document *doc, const struct result *result)
{
	struct table sections = { 0 };
	size_t count = 0;

	begin_section(doc, "Job");
	fputs("<pre>", doc->out);
	vec_for_each(name, &result->swept)
		put_sweep_comment(doc, result, *name);
	if (result->repetitions.count)
		fprintf(doc->out, "; --repeat=%zu\n", result->repetitions.count);
	if (result->global_options.count)
		put_section_text(doc->out, result, "global", result->global_options);
	for (size_t i = 0; i < result->job_count; i++) {
		if (!table_add(&sections, doc->pool,
			       section_key(doc->pool, result, &result->jobs[i])) ||
		    count++ >= MOST_SECTIONS)
			continue;
		if (i || result->global_options.count)
			fputc('\n', doc->out);
		put_section_text(doc->out, result, result->jobs[i].name, result->jobs[i].options);
	}
	fputs("</pre>\n", doc->out);
	put_left_out(doc, count, MOST_SECTIONS, "sections");
	end_section(doc);
}

static const char *fact_text(struct pool *pool, const struct evidence *fact)
{
	if (fact->kind == EVIDENCE_TEXT)
		return fact->text;
	if (fact->kind == EVIDENCE_RATIO)
		return pool_printf(pool, "%.4g", fact->ratio);
	if (strstr(fact->name, "_bytes") && fact->count >= MIB)
		return pool_printf(pool, "%" PRIu64 " (%s)", fact->count,
				   label_bytes(fact->count, DEFAULT_FIGURES, 1024).text);
	return pool_printf(pool, "%" PRIu64, fact->count);
}

static void put_fact_list(struct document *doc, struct facts facts)
{
	fputs("<dl>", doc->out);
	for (size_t i = 0; i < facts.count; i++) {
		const char *text = fact_text(doc->pool, &facts.items[i]);

		if (!text || !*text)
			continue;
		put_element(doc, "dt", facts.items[i].name);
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
		put_fact_list(doc, lists->items[i]);
	put_left_out(doc, lists->count, MOST_FACT_LISTS, "entries");
	fputs("</details>\n", doc->out);
}

void put_environment_facts(struct document *doc, const struct result *result)
{
	const struct environment *environment = result->environment;

	if (!environment)
		return;
	begin_section(doc, "Environment");
	put_fact_list(doc, environment->host);
	put_fact_lists(doc, "Storage", &environment->storage, environment->storage.count == 1);
	put_fact_lists(doc, "Engines", &environment->engines, false);
	put_fact_lists(doc, "Raw devices", &result->raw, false);
	end_section(doc);
}
