/* brio trend: reads saved results a few at a time, and reports where their figures changed. */
#include "report/trend/trend.h"

#include <malloc.h>
#include <pthread.h>
#include <stdlib.h>

#include "cli/outputs.h"
#include "cli/subcommands.h"
#include "report/saved/saved.h"

#define READERS 4

struct input {
	const char *path;
	struct pool pool;
	struct saved saved;
	struct error reason;
	pthread_t thread;
	bool has_thread, failed;
};

static void *read_input(void *argument)
{
	struct input *in = argument;

	in->failed = saved_read_file(&in->pool, in->path, true, &in->saved, &in->reason);
	return NULL;
}

/* A night that crashed leaves an empty or cut file, which must not hide all the other nights. */
static int add_input(struct trend *trend, const struct input *in, const struct outputs *outputs,
		     struct error *err)
{
	if (in->failed)
		trend_leave_out(trend, in->path, in->reason.text);
	else if (outputs_check_input(outputs, in->path, err))
		return -1;
	else if (!in->saved.result)
		trend_leave_out(trend, in->path,
				in->saved.qualification ? "it holds a qualification, not a result"
							: "it holds a comparison, not a result");
	else
		trend_add(trend, in->path, in->saved.result);
	return 0;
}

/* Parses up to READERS files side by side, and adds them in order. */
static int add_files(struct trend *trend, char *const *paths, size_t count,
		     const struct outputs *outputs, struct error *err)
{
	struct input inputs[READERS] = { 0 };
	int status = 0;

	for (size_t i = 0; i < count; i++) {
		inputs[i].path = paths[i];
		inputs[i].has_thread =
			!pthread_create(&inputs[i].thread, NULL, read_input, &inputs[i]);
	}
	for (struct input *in = inputs; in < inputs + count; in++) {
		if (in->has_thread)
			pthread_join(in->thread, NULL);
		else
			read_input(in);
		status = status ? status : add_input(trend, in, outputs, err);
		pool_free(&in->pool);
	}
	return status;
}

/* A link such as latest.json, or a file that is named twice, is not a second result. */
static bool is_new_file(struct pool *pool, struct table *seen, const char *path)
{
	char *real = realpath(path, NULL);
	const bool is_new = !real || table_add(seen, pool, pool_strdup(pool, real));

	free(real);
	return is_new;
}

static void print_notes(const struct trend *trend)
{
	vec_for_each(note, &trend->notes)
		print_text_line(stderr, "brio: %s", *note);
}

int mode_trend(struct pool *pool, const struct command *command, struct error *err)
{
	const unsigned formats = command->output_formats;
	struct outputs outputs = outputs_of(command);
	struct trend trend = { .pool = pool };
	struct comparison_request request;
	struct table seen = { 0 };
	text_list found = { 0 }, paths = { 0 };
	enum gate verdict;

	if (node_parser_check(err) || gate_request(pool, command, &request, err))
		return -1;
	trend.rules = request.rules;
	trend.inconclusive_is = request.inconclusive_is;
	vec_for_each(operand, &command->operands)
		if (saved_find(pool, *operand, &found, err))
			return -1;
	vec_for_each(path, &found)
		if (is_new_file(pool, &seen, *path))
			*vec_push(pool, &paths) = *path;
	/* Or the kernel would take back each file's memory, and clear it again for the next. */
	mallopt(M_TRIM_THRESHOLD, 64 * MIB);
	mallopt(M_MMAP_THRESHOLD, 16 * MIB);
	for (size_t i = 0; i < paths.count; i += READERS)
		if (add_files(&trend, paths.items + i, min_u64(READERS, paths.count - i), &outputs,
			      err))
			return -1;
	if (trend_judge(&trend, err)) {
		print_notes(&trend);
		return -1;
	}
	if (outputs_open(&outputs, err) ||
	    outputs_finish(&outputs, &(struct page){ .trend = &trend }, err))
		return -1;
	if (!(formats & (REPORT_NORMAL | REPORT_JSON)))
		print_notes(&trend);
	verdict = trend_outcome(&trend, trend.verdict);
	if (verdict == GATE_PASS)
		return 0;
	if (command->output || !(formats & REPORT_NORMAL))
		print_text_line(stderr, "brio: %s", trend.headline);
	return verdict == GATE_REGRESSION ? EXIT_REGRESSION : EXIT_INCONCLUSIVE;
}
