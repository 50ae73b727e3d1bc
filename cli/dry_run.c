/* --dry-run: the resolved jobs, where each value came from, and what would be written. */
#include <inttypes.h>

#include "cli/checks.h"
#include "job/io_extent.h"
#include "job/parse/script.h"
#include "job/parse/values.h"
#include "workload/tree.h"

/* The options that a dry run shows even when they have their default values. */
static const char *const shown_defaults[] = { "rw",	 "bs",	     "ioengine",
					      "iodepth", "buffered", "numjobs" };

static const struct setting *last_setting(last_settings lasts, const struct option_row *row)
{
	vec_for_each(last, &lasts)
		if ((*last)->row->field == row->field && !(*last)->row->refusal)
			return *last;
	return NULL;
}

static void print_value(FILE *out, const char *name, const char *value, const char *origin,
			bool overridden)
{
	const size_t width = strlen(name) + (value ? 1 + strlen(value) : 0);

	print_text_line(out, "  %s%s%s%*s  # %s%s", name, value ? "=" : "", value ? value : "",
			(int)sub_saturating(32, width), "", origin,
			overridden ? ", overridden" : "");
}

static void print_settings(FILE *out, const struct plan *plan)
{
	struct pool scratch = { 0 };
	const last_settings lasts = settings_last_of_each(&scratch, plan->section->settings);

	vec_for_each(setting, &plan->section->settings) {
		const struct setting *last = last_setting(lasts, setting->row);
		bool adds_up =
			setting->row->type == &filenames_value && setting->global == last->global;

		print_value(out, setting->row->name, setting->value, setting->origin,
			    last && last != setting && !adds_up && !setting->row->needless);
	}
	for (size_t i = 0; i < ARRAY_SIZE(shown_defaults); i++) {
		const struct option_row *row = option_find(shown_defaults[i]);

		if (!last_setting(lasts, row))
			print_value(out, row->name, row->fallback, "default", false);
	}
	pool_free(&scratch);
}

static void print_range(FILE *out, const char *verb, const char *path, uint64_t start, uint64_t end)
{
	if (end > start)
		print_text_line(out,
				"  %s %s: bytes %" PRIu64 " to %" PRIu64 " (%" PRIu64 " bytes)",
				verb, path, start, end - 1, end - start);
}

static void print_io(FILE *out, const struct plan *plan, uint32_t index, bool whole)
{
	const struct workload *w = &plan->workload;
	const char *path = plan->files[index].path;
	const struct io_extent extent = plan_io_extent(plan, index);
	const bool trims = workload_has(w, DDIR_TRIM);

	if (plan->engine->flags & ENGINE_NO_DATA) {
		print_text_line(out, "  would apply %s to %s", plan->engine->name, path);
		return;
	}
	if (workload_has(w, DDIR_READ) || plan->verify.replays || plan->verify.reads_back)
		print_range(out, whole ? "would read" : "would read within", path, extent.start,
			    extent.end);
	if (!plan_writes(plan))
		return;
	if (trims || plan->verify.trim_percent)
		print_range(out, whole && trims ? "would trim" : "would trim within", path,
			    extent.start, extent.end);
	if (plan->file.until_full && extent.end > MAX_FILE_BYTES / 2 / w->file_count)
		print_text_line(out,
				"  would write %s: from byte %" PRIu64 " until there is no space",
				path, extent.start);
	else if (workload_has(w, DDIR_WRITE))
		print_range(out, whole ? "would write" : "would write within", path, extent.start,
			    extent.end);
}

static void print_replay(FILE *out, const struct plan *plan, uint32_t index)
{
	static const char *const verbs[] = { "would read within", "would write within",
					     "would trim within" };
	const struct extent *extents = plan->workload.trace->files.items[index]->extents;

	for_each_ddir(d)
		print_range(out, verbs[plan->verify.replays ? DDIR_READ : d],
			    plan->files[index].path, extents[d].start, extents[d].end);
}

static void print_effects(FILE *out, const struct plan *plan, uint32_t index, bool whole)
{
	const struct plan_file *file = &plan->files[index];

	if (file->target.kind == TARGET_MISSING)
		print_text_line(out, "  would create %s", file->path);
	if (file->laid_out_bytes > file->target.bytes &&
	    (plan->layout.fill || plan->layout.fallocate != RESERVE_NONE))
		print_range(out, plan->layout.fill ? "would write, to lay out" : "would reserve",
			    file->path, planned_layout_start(file), file->laid_out_bytes);
	if (!plan->layout.only && plan->workload.trace)
		print_replay(out, plan, index);
	else if (!plan->layout.only)
		print_io(out, plan, index, whole);
	if (plan->file.renews && !plan->layout.only && target_is_regular(&file->target))
		print_text_line(out, "  would remove %s between passes", file->path);
	if (plan->file.unlink && (file->is_new || file->target.kind == TARGET_FILE))
		print_text_line(out, "  would remove %s", file->path);
}

static void print_tree(FILE *out, const struct plan *plan)
{
	const struct tree *tree = plan->workload.tree;
	const bool is_real = tree_is_real(tree);

	print_text_line(out,
			"  would %s %" PRIu64 " of the %" PRIu64 " files in %" PRIu64
			" director%s %s%s",
			plan->layout.only	 ? "lay out"
			: plan->tree.only_checks ? "check"
						 : "work on",
			tree->share, tree->file_count, tree->leaf_count,
			tree->leaf_count == 1 ? "y," : "ies,",
			is_real ? tree->folder : tree->prefix, is_real ? "" : "*");
	if (!is_real)
		fprintf(out, "  would find or make about %s in them\n",
			label_bytes(tree_share_bytes(tree), DEFAULT_FIGURES, 1024).text);
	if (plan->tree.verifies && plan->tree.saves_state && !plan->tree.only_checks)
		print_text_line(out, "  would save %s", plan->tree.state_path);
	if (plan->file.unlink)
		fputs("  would remove them\n", out);
}

static void print_control(FILE *out, const struct plan *plan)
{
	const struct control_policy *c = &plan->control;

	if (plan->layout.only)
		return;
	if (c->cgroup.folder)
		print_text_line(out, "  would join the cgroup %s", c->cgroup.folder);
	vec_for_each(disk, &c->scheduled_disks)
		print_text_line(out, "  would set the scheduler of %s to %s",
				strrchr(*disk, '/') + 1, c->scheduler);
	if (c->prerun.text)
		print_text_line(out, "  would run first, into %s: %s", c->prerun.output_path,
				c->prerun.text);
	if (c->postrun.text)
		print_text_line(out, "  would run last, into %s: %s", c->postrun.output_path,
				c->postrun.text);
}

void dry_run_print(FILE *out, const struct study *study, const struct variant *v)
{
	const uint64_t fill_bytes = study_fill_bytes(study, v);
	const struct plan_set own = variant_own_plans(v);

	if (!own.plans.count)
		return;
	if (v->label)
		print_text_line(out, "== %s", v->label);
	if (fill_bytes)
		fprintf(out, "would first write %s to fill the files, unless an earlier run has\n",
			label_bytes(fill_bytes, DEFAULT_FIGURES, 1024).text);
	vec_for_each(plan, &own.plans) {
		const bool whole = plan_covers_extent(plan);
		char copy[64] = "";

		if (plan->clone_count > 1)
			snprintf(copy, sizeof(copy), ", copy %u of %u", plan->clone + 1,
				 plan->clone_count);
		fputs(plan != own.plans.items ? "\n" : "", out);
		print_text_line(out, "job %s%s (stage %u, group %u)", plan->name, copy, plan->stage,
				plan->group);
		if (!plan->clone)
			print_settings(out, plan);
		if (plan->is_finished)
			fputs("  has finished, and would do nothing\n", out);
		else if (plan->verify.resumes)
			print_text_line(out, "  would resume after %" PRIu64 " writes",
					state_sure_writes(&plan->verify.state));
		for (uint32_t i = 0;
		     i < plan->workload.file_count && engine_has_targets(plan->engine); i++)
			print_effects(out, plan, i, whole);
		if (plan->workload.tree)
			print_tree(out, plan);
		if (plan->memory.buffers.path && !plan->layout.only)
			print_text_line(out, "  would keep its buffers in %s",
					plan->memory.buffers.path);
		if (plan->recording_path && !plan->layout.only)
			print_text_line(out, "  would append a trace to %s", plan->recording_path);
		if (plan->verify.saves_state && !plan->layout.only)
			print_text_line(out, "  would save %s", plan->verify.state_path);
		for (unsigned kind = 0; kind < LOG_KINDS; kind++)
			if (plan->logs.paths[kind])
				print_text_line(out, "  would log to %s", plan->logs.paths[kind]);
		print_control(out, plan);
		vec_for_each(finding, &plan->findings)
			print_text_line(out, "  would report %s: %s", finding->id,
					finding->message);
	}
	vec_for_each(warning, &v->set.warnings)
		print_text_line(out, "warning: %s", *warning);
}
