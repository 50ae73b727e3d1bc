/* Findings, and the checks that did not run, in words. */
#include "lib/table.h"
#include "report/additions.h"
#include "report/text.h"

/* The checks that were skipped for one reason. */
struct skipped_group {
	const struct skipped_check *first;
	text_list ids;
	struct table jobs;
};

text_list skipped_check_lines(struct pool *pool, result_list runs)
{
	VEC(struct skipped_group *) groups = { 0 };
	struct table by_reason = { 0 };
	text_list lines = { 0 };

	vec_for_each(run, &runs) {
		vec_for_each(check, &run->skipped_checks) {
			void **place = table_place(&by_reason, pool, check->reason);
			struct skipped_group *group = *place;

			if (!group) {
				group = *place = pool_new(pool, struct skipped_group, 1);
				group->first = check;
				*vec_push(pool, &groups) = group;
			}
			text_list_add(pool, &group->ids, (char *)check->id);
			table_add(&group->jobs, pool, check->job);
		}
	}
	vec_for_each(group, &groups) {
		const size_t others = (*group)->jobs.count - 1;

		*vec_push(pool, &lines) =
			pool_printf(pool, "%s (%s%s): %s", text_join(pool, &(*group)->ids, ", "),
				    (*group)->first->job,
				    others ? pool_printf(pool, " and %zu more", others) : "",
				    (*group)->first->reason);
	}
	return lines;
}

void print_skipped_checks(FILE *out, const char *where, result_list runs)
{
	struct pool pool = { 0 };
	const text_list lines = skipped_check_lines(&pool, runs);

	if (lines.count)
		fprintf(out, "\n" SKIPPED_CHECKS_TITLE "%s:\n", where);
	vec_for_each(line, &lines) {
		fputs("  ", out);
		print_line_text(out, *line);
		fputc('\n', out);
	}
	pool_free(&pool);
}

void print_findings(FILE *out, const struct result *result)
{
	if (result->findings.count)
		fputs("\nFindings:\n", out);
	vec_for_each(f, &result->findings)
		print_text_line(out, "  %s (%s): %s", f->id, f->job, f->message);
	print_skipped_checks(out, "", runs_of(result));
}
