/* Lists of named values: the environment, and what the raw engine saw. */
#include <inttypes.h>

#include "report/additions.h"
#include "report/text.h"

#define FACTS_PER_LINE 4

void put_facts(struct json_writer *json, const struct evidence *facts, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		if (facts[i].kind == EVIDENCE_COUNT)
			json_put_uint(json, facts[i].name, facts[i].count);
		else if (facts[i].kind == EVIDENCE_RATIO)
			json_put_float(json, facts[i].name, facts[i].ratio);
		else
			json_put_string(json, facts[i].name, facts[i].text);
	}
}

static void put_list(struct json_writer *json, const char *key, const facts_list *list)
{
	json_begin_array(json, key);
	vec_for_each(facts, list) {
		json_begin_object(json, NULL);
		put_facts(json, facts->items, facts->count);
		json_end_object(json);
	}
	json_end_array(json);
}

void put_environment(struct json_writer *json, const struct result *result)
{
	const struct environment *environment = result->environment;

	if (result->raw.count)
		put_list(json, "raw", &result->raw);
	if (!environment)
		return;
	json_begin_object(json, "environment");
	put_facts(json, environment->host.items, environment->host.count);
	put_list(json, "storage", &environment->storage);
	put_list(json, "engines", &environment->engines);
	json_end_object(json);
}

void print_raw_results(FILE *out, const struct result *result)
{
	if (result->raw.count)
		fputs("\nRaw devices:", out);
	vec_for_each(facts, &result->raw) {
		for (size_t i = 0; i < facts->count; i++) {
			const struct evidence *fact = &facts->items[i];

			fputs(!i ? "\n  " : i % FACTS_PER_LINE ? ", " : "\n    ", out);
			print_line_text(out, fact->name);
			fputc('=', out);
			if (fact->kind == EVIDENCE_COUNT)
				fprintf(out, "%" PRIu64, fact->count);
			else if (fact->kind == EVIDENCE_RATIO)
				fprintf(out, "%.2f", fact->ratio);
			else
				print_line_text(out, fact->text);
		}
	}
	if (result->raw.count)
		fputc('\n', out);
}
