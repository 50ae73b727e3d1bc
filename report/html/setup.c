/* What was run, as a job file. */
#include <string.h>

#include "report/html/sections.h"
#include "report/runs/formats.h"
#include "report/text.h"

#define MOST_SECTIONS 40

static bool is_swept(const struct result *result, const char *section, const char *name)
{
	if (result->swept_section && strcmp(section, result->swept_section) != 0)
		return false;
	vec_for_each(swept, &result->swept) {
		if (!strcmp(*swept, name))
			return true;
	}
	return false;
}

text_list section_lines(struct pool *pool, const struct result *result, const char *name,
			struct option_texts options)
{
	text_list lines = { 0 };

	*vec_push(pool, &lines) = pool_printf(pool, "[%s]", name);
	for (size_t i = 0; i < options.count; i++) {
		const struct option_text *option = &options.items[i];

		if (strcmp(option->name, "name") != 0 && !is_swept(result, name, option->name))
			*vec_push(pool, &lines) =
				pool_printf(pool, "%s%s%s", option->name, *option->value ? "=" : "",
					    option->value);
	}
	return lines;
}

static void put_lines(FILE *out, text_list lines)
{
	vec_for_each(line, &lines) {
		print_markup_text(out, *line);
		fputc('\n', out);
	}
}

static char *sweep_comment(struct pool *pool, const struct result *result, const char *name)
{
	struct text_set values = { 0 };

	for (size_t i = 0; i < result->job_count; i++) {
		const char *value = option_text_of(&result->jobs[i].options, name);

		if (value && !runs_once(result, &result->jobs[i]))
			text_set_add(pool, &values, value);
	}
	return pool_printf(pool, "; --sweep=%s%s%s%s%s", result->swept_section ?: "",
			   result->swept_section ? ":" : "", name, values.list.count ? "=" : "",
			   text_join(pool, &values.list, ","));
}

void put_job_text(struct document *doc, const struct result *result)
{
	struct pool *pool = doc->pool;
	struct table sections = { 0 };
	text_list comments = { 0 };

	begin_section(doc, "Job");
	fputs("<pre>", doc->out);
	vec_for_each(name, &result->swept)
		*vec_push(pool, &comments) = sweep_comment(pool, result, *name);
	put_lines(doc->out, comments);
	if (result->repetitions.count)
		fprintf(doc->out, "; --repeat=%zu\n", result->repetitions.count);
	if (result->global_options.count)
		put_lines(doc->out, section_lines(pool, result, "global", result->global_options));
	for (size_t i = 0; i < result->job_count; i++) {
		const text_list lines =
			section_lines(pool, result, result->jobs[i].name, result->jobs[i].options);

		if (!table_add(&sections, pool, text_join(pool, &lines, "\n")) ||
		    sections.count > MOST_SECTIONS)
			continue;
		if (i || result->global_options.count)
			fputc('\n', doc->out);
		put_lines(doc->out, lines);
	}
	fputs("</pre>\n", doc->out);
	put_left_out(doc, sections.count, MOST_SECTIONS, "sections");
	end_section(doc);
}
