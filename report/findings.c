/* Findings, in words and in JSON. */
#include "report/additions.h"
#include "report/text.h"

void print_findings(FILE *out, const struct result *result)
{
	if (result->finding_count)
		fputs("\nFindings:\n", out);
	for (const struct finding *f = result->findings;
	     f && f < result->findings + result->finding_count; f++) {
		fputs("  ", out);
		print_line_text(out, f->id);
		fputs(" (", out);
		print_line_text(out, f->job);
		fputs("): ", out);
		print_line_text(out, f->message);
		fputc('\n', out);
	}
}

void put_findings(struct json_writer *json, const struct result *result)
{
	json_begin_array(json, "findings");
	for (const struct finding *f = result->findings;
	     f && f < result->findings + result->finding_count; f++) {
		json_begin_object(json, NULL);
		json_put_string(json, "id", f->id);
		json_put_string(json, "job", f->job);
		json_put_string(json, "message", f->message);
		json_begin_object(json, "evidence");
		put_facts(json, f->evidence, f->evidence_count);
		json_end_object(json);
		json_end_object(json);
	}
	json_end_array(json);
}
