/* The job that `brio peak` starts from, and its target. */
#include <sys/stat.h>

#include "cli/subcommands.h"
#include "study/peak/jobs.h"
#include "sys/nvme.h"

static int check_option(const struct setting *setting, struct error *err)
{
	static const struct {
		const char *names, *why;
	} refused[] = {
		{ "filename filename_format directory opendir nrfiles unlink unlink_each_loop file_ops file_append",
		  "it uses one file or device, as in brio peak TARGET" },
		{ "loops io_size number_ios fill_device create_only steadystate read_iolog stats",
		  "each trial measures for a set time, which --runtime scales" },
		{ "latency_target max_latency", "give a rule, such as --fail-if='p99>1ms'" },
		{ "verify verify_pattern verify_only write_bw_log write_iops_log write_lat_log write_hist_log write_iolog",
		  "add that to the job file that it prints" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(refused); i++)
		if (text_has_word(refused[i].names, setting->row->name))
			return fail(err, EINVAL, "peak takes no --%s; %s", setting->row->name,
				    refused[i].why);
	return 0;
}

static void set_defaults(struct script *script)
{
	static const struct option_text defaults[] = {
		{ "rw", "randread" },
		{ "bs", "4096" },
		{ "time_based", "1" },
		{ "runtime", "5" },
		/* No trial reads what the one before left in the device's cache. */
		{ "randrepeat", "0" },
		/* clat leaves out the wait in a batch, so batches would seem to cost no latency. */
		{ "lat_percentiles", "1" },
		{ "group_reporting", "1" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(defaults); i++)
		peak_set(script, defaults[i].name, defaults[i].value);
}

static int use_target(struct command *command, const char *path, struct error *err)
{
	struct script *script = &command->script;
	struct stat status;

	if (stat(path, &status))
		return fail_errno(err, errno, "peak: cannot use %s", path);
	if (S_ISCHR(status.st_mode) && nvme_is_generic(status.st_rdev))
		profile_override(script, path, "ioengine", "io_uring_cmd");
	else if (S_ISDIR(status.st_mode) || S_ISREG(status.st_mode) || S_ISBLK(status.st_mode))
		peak_set(script, "direct", "1");
	else
		return fail(
			err, EINVAL,
			"peak: %s is not a directory, file, block device or NVMe generic device",
			path);
	if (S_ISDIR(status.st_mode)) {
		peak_set(script, "size", "1g");
		peak_set(script, "overwrite", "1");
		return profile_use_nameless_file(command, "peak", path, err);
	}
	peak_set(script, "filename",
		 strcmp(path, "-") ? text_replace(script->pool, path, ":", "\\:") : "./-");
	/* If the target goes away, nothing is made in its place. */
	peak_set(script, "allow_file_create", "0");
	return 0;
}

int peak_read(struct command *command, struct error *err)
{
	struct script *script = &command->script;
	const setting_list typed = script->all_globals;
	struct options options;

	if (command->operands.count != 1 || !*command->operands.items[0])
		return fail(err, EINVAL,
			    "peak takes one directory, file or device: brio peak TARGET");
	if (script->sections.count)
		return fail(err, EINVAL, "peak has its own job, so it takes no --name");
	if (command->clients.is_launched)
		return fail(err, EINVAL, "peak runs on one machine; use brio, not brio-mpi");
	vec_for_each(setting, &typed)
		if (check_option(setting, err))
			return -1;
	*script = (struct script){ .pool = script->pool, .expansion = script->expansion };
	if (script_begin_job(script, "peak", PEAK_ORIGIN, err) ||
	    use_target(command, command->operands.items[0], err))
		return -1;
	set_defaults(script);
	script_override_all(script, &typed);
	if (!peak_engines(script).engine_count)
		return fail(
			err, EINVAL,
			"peak: psync, libaio and io_uring each lack one of these options; name an --ioengine");
	if (!peak_setting(script, "ioengine"))
		peak_set(script, "ioengine", peak_engines(script).engines->name);
	if (options_read(script->pool, script->expansion, script->sections.items->settings,
			 &options, err))
		return -1;
	if (!options.runtime_ns)
		return fail(err, EINVAL,
			    "peak: --runtime is the length of the final run, so it cannot be 0");
	if (!options.time_based || !options.group_reporting)
		return fail(err, EINVAL,
			    "peak takes no --%s=0; it times all the jobs of a trial together",
			    options.time_based ? "group_reporting" : "time_based");
	if (!options.direct && peak_setting(script, "direct") &&
	    !peak_setting(script, "invalidate"))
		peak_set(script, "invalidate", "0");
	return peak_check_job_file(command, script, err);
}
