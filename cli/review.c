/* Reports on saved results, and compares them. */
#include "cli/outputs.h"
#include "cli/subcommands.h"
#include "report/saved/saved.h"

static int read_operand(struct pool *pool, const char *path, const struct outputs *outputs,
			saved_list *list, struct error *err)
{
	if (saved_read(pool, path, list, err))
		return -1;
	vec_for_each(saved, list)
		if (outputs_check_input(outputs, saved->path, err))
			return -1;
	return 0;
}

/* A failed or interrupted run cannot be compared: its figures say nothing about speed. */
static int add_runs(struct pool *pool, const struct saved *saved, struct side *side,
		    struct error *err)
{
	result_list runs;

	if (!saved->result)
		return fail(err, EINVAL, "%s holds %s, not a result; brio report shows it",
			    saved->path, saved_content(saved));
	runs = runs_of(saved->result);
	vec_for_each(run, &runs) {
		const struct job_result *failed = result_failure(run);

		if (failed)
			return fail(err, EINVAL,
				    "%s: job %s failed with error %d, so it cannot be judged",
				    saved->path, failed->name, failed->error);
		if (run->signal || saved->result->signal)
			return fail(err, EINVAL,
				    "%s: the run was interrupted, so it cannot be judged",
				    saved->path);
		*vec_push(pool, &side->runs) = *run;
	}
	return 0;
}

static int read_sides(struct pool *pool, const struct command *command,
		      const struct outputs *outputs, struct comparison_request *request,
		      struct error *err)
{
	for (size_t i = 0; i < 2; i++) {
		struct side *side = i ? &request->new : &request->base;
		saved_list list = { 0 };

		side->name = command->operands.items[i];
		if (read_operand(pool, side->name, outputs, &list, err))
			return -1;
		/* A folder may also hold the verdicts of earlier comparisons. */
		vec_for_each(saved, &list)
			if ((saved->result || list.count == 1) && add_runs(pool, saved, side, err))
				return -1;
	}
	return 0;
}

/* Limits are judged on a folder's results together. Without any, a saved verdict is shown again. */
static int read_results(struct pool *pool, const struct command *command,
			const struct outputs *outputs, struct page *page,
			struct comparison_request *request, struct error *err)
{
	saved_list list = { 0 };

	if (command->fail_if.count && command->operands.count > 1)
		return fail(
			err, EINVAL,
			"--fail-if judges one result, or one directory of like runs, at a time");
	vec_for_each(path, &command->operands)
		if (read_operand(pool, *path, outputs, &list, err))
			return -1;
	vec_for_each(saved, &list) {
		if (!saved->result && list.count > 1)
			return fail(err, EINVAL, "%s holds %s, which needs a report of its own",
				    saved->path, saved_content(saved));
		if (saved->qualification &&
		    (command->markdown || command->junit || (command->output_formats & REPORT_CSV)))
			return fail(
				err, EINVAL,
				"%s holds a qualification, which has no CSV, Markdown or JUnit report; use --html",
				saved->path);
		page->qualification = saved->qualification;
		if (saved->result)
			*vec_push(pool, &page->results) =
				(struct named_result){ saved->path, saved->result };
		if (command->fail_if.count && add_runs(pool, saved, &request->new, err))
			return -1;
		if (!command->fail_if.count && saved->comparison && list.count == 1)
			*request = *saved->comparison;
	}
	return 0;
}

int mode_review(struct pool *pool, const struct command *command, struct error *err)
{
	const bool compares = command->mode == MODE_COMPARE_SAVED;
	struct outputs outputs = outputs_of(command);
	struct comparison_request request;
	struct comparison comparison;
	struct page page = { 0 };

	if (gate_request(pool, command, &request, err) ||
	    (compares ? read_sides(pool, command, &outputs, &request, err)
		      : read_results(pool, command, &outputs, &page, &request, err)))
		return -1;
	if (request.base.name || has_limits(&request)) {
		if (compare(pool, &request, &comparison, err))
			return -1;
		page.comparison = &comparison;
	}
	if (outputs_open(&outputs, err) || outputs_finish(&outputs, &page, err))
		return -1;
	return compares || command->fail_if.count ? gate_conclude(command, &comparison) : 0;
}
