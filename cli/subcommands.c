/* What the operands mean under each subcommand, and the flags that it refuses. */
#include <sys/stat.h>
#include <unistd.h>

#include "cli/subcommands.h"
#include "cli/usage.h"
#include "job/check/consent.h"

static const char *words_for(const struct command *command, enum scope scope)
{
	return scope == SCOPE_ONE_RUN ? "an ordinary run"
	       : scope == SCOPE_SWEEP ? "a sweep or a repeated run"
	       : scope == SCOPE_LIVE  ? "a comparison of jobs"
	       : scope == SCOPE_SAVED ? "a comparison of saved results"
				      : pool_printf(command->script.pool, "brio %s",
						    subcommand_of(command->mode)->word);
}

static int check_host_flags(const struct command *command, struct error *err)
{
	const struct clients *clients = &command->clients;

	vec_for_each(flag, &command->typed_flags) {
		if (text_has_word("client ssh-command remote-path", *flag) && clients->is_launched)
			return fail(err, EINVAL,
				    "--%s does not apply to brio-mpi, whose hosts are its ranks",
				    *flag);
		if (text_has_word("remote-config ssh-command remote-path host-timeout", *flag) &&
		    !has_hosts(clients))
			return fail(err, EINVAL, "--%s needs --client", *flag);
	}
	if (!has_hosts(clients))
		return 0;
	if (command->idle_prof)
		return fail(err, EINVAL, "--idle-prof does not apply to a run on several hosts");
	if (command->intervals && !strcmp(command->intervals, "-"))
		return fail(err, EINVAL,
			    "--intervals: each host gets a file of its own, so name one");
	if (command->host_timeout_ns < SHORTEST_HOST_TIMEOUT_NS)
		return fail(err, EINVAL, "--host-timeout must be at least 1s");
	return 0;
}

static int check_intervals(const struct command *command, struct error *err)
{
	vec_for_each(flag, &command->typed_flags)
		if (!strcmp(*flag, "intervals-period") && !command->intervals)
			return fail(err, EINVAL, "--intervals-period needs --intervals=FILE");
	return command->intervals_period_ns < 10 * NS_PER_MS
		       ? fail(err, EINVAL, "--intervals-period must be at least 10ms")
		       : 0;
}

static int check_flags(const struct command *command, enum scope scope, struct error *err)
{
	const unsigned formats = command->output_formats;

	if (command->quick_files && scope != SCOPE_QUICK)
		return fail(err, EINVAL,
			    "--files applies only to brio quick; a job takes --file_ops");
	if (command->sweep.axes.count && scope == SCOPE_CHECK)
		return fail(
			err, EINVAL,
			"check gives one verdict, so it takes no --sweep; sweep the job file itself");
	vec_for_each(flag, &command->typed_flags)
		if (!flag_applies(*flag, scope))
			return fail(err, EINVAL, "--%s does not apply to %s; see brio help %s",
				    *flag, words_for(command, scope), *flag);
	if (command->title && !command->html && !command->markdown)
		return fail(err, EINVAL, "--title needs --html or --markdown");
	if ((scope >= SCOPE_LIVE && (formats & REPORT_TERSE)) ||
	    (scope == SCOPE_REPORT && (formats & REPORT_JSON)))
		return fail(err, EINVAL, "--output-format: %s has no %s format",
			    words_for(command, scope), formats & REPORT_TERSE ? "terse" : "json");
	if (scope == SCOPE_QUALIFY)
		return formats & REPORT_CSV
			       ? fail(err, EINVAL,
				      "--output-format: brio qualify has no csv format")
			       : 0;
	if (scope >= SCOPE_SAVED &&
	    (command->script.all_globals.count || command->script.sections.count))
		return fail(err, EINVAL, "job options do not apply to %s",
			    words_for(command, scope));
	if (check_intervals(command, err))
		return -1;
	return scope >= SCOPE_SAVED ? 0 : check_host_flags(command, err);
}

/*
 * Whether a path holds saved results: a folder, a .json file, or a file that starts like JSON
 * output.
 */
static bool is_saved(const char *path)
{
	const char *extension = strrchr(path, '.');
	char start[4096] = { 0 };
	struct stat status;
	FILE *file;

	if (extension && !strcasecmp(extension, ".json"))
		return true;
	if (stat(path, &status))
		return false;
	file = S_ISREG(status.st_mode) ? fopen(path, "re") : NULL;
	if (!file)
		return S_ISDIR(status.st_mode);
	start[fread(start, 1, sizeof(start) - 1, file)] = '\0';
	fclose(file);
	return *start == '{' || strstr(start, "\"fio version\"");
}

static int read_job_files(struct script *script, char *const *paths, size_t count,
			  struct error *err)
{
	for (size_t i = 0; i < count; i++) {
		size_t first = script->sections.count;

		if (script_read_file(script, paths[i], err))
			return -1;
		if (i && first < script->sections.count)
			script->sections.items[first].follows_a_file = true;
	}
	return 0;
}

static const char *side_name(struct pool *pool, const char *file, const setting_list *settings)
{
	text_list words = { 0 };

	if (file)
		*vec_push(pool, &words) = (char *)file;
	vec_for_each(setting, settings)
		*vec_push(pool, &words) = pool_printf(pool, "%s=%s", setting->row->name,
						      setting->value ? setting->value : "1");
	return words.count ? text_join(pool, &words, " ") : "the job as given";
}

/*
 * The controller reads the job files only to learn which files to send. The hosts check the jobs.
 */
static int read_host_groups(struct command *command, struct error *err)
{
	struct clients *clients = &command->clients;

	if (clients_list(command->script.pool, clients, &command->operands,
			 command->mode != MODE_RUN, err))
		return -1;
	vec_for_each(host_group, &clients->host_groups) {
		struct script script = script_copy(&command->script);

		vec_for_each(path, &host_group->operands)
			if (command->mode == MODE_RUN && !is_remote_file(clients, *path) &&
			    script_read_file(&script, *path, err))
				return -1;
		host_group_add_script(host_group, &script);
		if (command->mode == MODE_RUN)
			*vec_push(script.pool, &command->host_scripts) = script;
		for (size_t i = 0; i < command->side_count; i++)
			host_group_add_script(host_group, &command->sides[i].script);
	}
	return 0;
}

/* One job file is read once, since it may be a pipe. */
static int read_sides(struct command *command, struct error *err)
{
	const text_list *files = &command->operands;
	struct pool *pool = command->script.pool;

	if (files->count < 2 && !command->overrides[0].count && !command->overrides[1].count)
		return fail(
			err, EINVAL,
			"compare needs two job files, two saved results, or one job with --a and --b");
	if (files->count < 2 && read_job_files(&command->script, files->items, files->count, err))
		return -1;

	for (size_t i = 0; i < 2; i++) {
		struct command_side *side = &command->sides[i];

		side->script = script_copy(&command->script);
		if (files->count == 2 && read_job_files(&side->script, files->items + i, 1, err))
			return -1;
		vec_for_each(setting, &command->overrides[i]) {
			vec_for_each(axis, &command->sweep.axes)
				if (axis->items->row == setting->row)
					return fail(err, EINVAL, "%s is set by both --sweep and %s",
						    setting->row->name, setting->origin);
		}
		script_override_all(&side->script, &command->overrides[i]);
		side->name = side_name(pool, files->count ? files->items[i % files->count] : NULL,
				       &command->overrides[i]);
	}
	command->side_count = 2;
	return 0;
}

static int resolve_compare(struct command *command, struct error *err)
{
	const text_list *files = &command->operands;
	size_t saved = 0;

	if (files->count > 2)
		return fail(
			err, EINVAL,
			"compare takes two sides, not %zu files; a side may be a directory of results",
			files->count);
	vec_for_each(path, files) {
		if (note_find(&command->script.expansion->files, *path))
			continue;
		if (strcmp(*path, "-") != 0 && access(*path, F_OK))
			return fail_errno(err, errno, "cannot open %s", *path);
		saved += is_saved(*path);
	}
	if (saved == 1)
		return fail(
			err, EINVAL,
			"a saved result can be compared only with another; save one with --repeat=5 --output-format=json --output=new.json");
	if (saved)
		command->mode = MODE_COMPARE_SAVED;
	if (check_flags(command, saved ? SCOPE_SAVED : SCOPE_LIVE, err))
		return -1;
	return saved ? 0 : read_sides(command, err);
}

/* Keeps the error, unless the first job file is missing and looks like a mistyped subcommand. */
static int suggest_subcommand(const struct command *command, struct error *err)
{
	const char *first = command->operands.items[0], *meant = subcommand_meant(first);

	if (!meant || !strcmp(meant, first) || command->script.expansion->host.name ||
	    !access(first, F_OK))
		return -1;
	return fail(err, ENOENT,
		    "'%s' is neither a job file nor a subcommand; did you mean 'brio %s'?", first,
		    meant);
}

static int resolve_run(struct command *command, struct error *err)
{
	const text_list *operands = &command->operands;
	const bool is_plain = command->repeat == 1 && !command->sweep.axes.count;
	const enum scope scope = command->mode != MODE_RUN ? subcommand_of(command->mode)->scopes
				 : is_plain		   ? SCOPE_ONE_RUN
							   : SCOPE_SWEEP;
	const bool is_controller = has_hosts(&command->clients);
	const bool needs_file = !is_controller && !command->showcmd && !command->parse_only;
	struct script *script = &command->script;

	if (check_flags(command, scope, err))
		return -1;
	if (command->mode == MODE_RUN) {
		if (!is_controller && read_job_files(script, operands->items, operands->count, err))
			return suggest_subcommand(command, err);
	} else if (command->mode == MODE_CHECK ? profile_read(command, needs_file, err)
					       : quick_read(command, needs_file, err)) {
		return -1;
	}
	command->sides[command->side_count++].script = *script;
	return 0;
}

static int resolve_record(const struct command *command, struct error *err)
{
	if (check_flags(command, SCOPE_RECORD, err))
		return -1;
	if (!command->output || !command->operands.count)
		return fail(err, EINVAL,
			    "record needs %s: brio record --output=TRACE -- COMMAND...",
			    command->operands.count ? "a file for the trace" : "a command");
	if (command->clients.is_launched)
		return fail(err, EINVAL, "record runs on one machine; use brio, not brio-mpi");
	return 0;
}

static int resolve_qualify(struct command *command, struct error *err)
{
	if (check_flags(command, SCOPE_QUALIFY, err))
		return -1;
	if (command->operands.count != 1 || !*command->operands.items[0])
		return fail(err, EINVAL,
			    "qualify takes one block device or file: brio qualify DEVICE");
	if (command->script.sections.count)
		return fail(err, EINVAL, "qualify has its own jobs, so it takes no --name");
	if (command->clients.is_launched)
		return fail(err, EINVAL, "qualify runs on one machine; use brio, not brio-mpi");
	return consent_from_environment(command->script.pool, command->script.expansion,
					&command->signature_answer, err);
}

static int resolve_peak(struct command *command, struct error *err)
{
	if (check_flags(command, SCOPE_PEAK, err) || peak_read(command, err))
		return -1;
	command->sides[command->side_count++].script = command->script;
	return 0;
}

static int resolve_mode(struct command *command, struct error *err)
{
	if (command->mode == MODE_PEAK)
		return resolve_peak(command, err);
	if (command->mode == MODE_QUALIFY)
		return resolve_qualify(command, err);
	if (command->mode == MODE_RECORD)
		return resolve_record(command, err);
	if (command->mode == MODE_COMPARE)
		return resolve_compare(command, err);
	if (command->mode == MODE_TREND && !command->operands.count)
		return fail(err, EINVAL,
			    "trend needs a directory of saved results: brio trend DIR");
	if (command->mode == MODE_TREND)
		return check_flags(command, SCOPE_TREND, err);
	if (command->mode != MODE_REPORT)
		return resolve_run(command, err);
	if (!command->operands.count)
		return fail(err, EINVAL,
			    "report needs a saved result: brio report RESULT.json --html=FILE");
	return check_flags(command, SCOPE_REPORT, err);
}

int command_resolve(struct command *command, struct error *err)
{
	if (resolve_mode(command, err))
		return -1;
	if (command->side_count &&
	    consent_from_environment(command->script.pool, command->script.expansion,
				     &command->signature_answer, err))
		return -1;
	if (command->side_count && has_hosts(&command->clients))
		return read_host_groups(command, err);
	for (size_t i = 0; i < command->side_count; i++)
		if (script_check_wanted(&command->sides[i].script, err))
			return -1;
	return 0;
}
