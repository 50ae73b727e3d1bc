/* The profiles of `brio quick`, and their scratch files or block device. */
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/subcommands.h"
#include "sys/target.h"

#define PROFILE_MIB 1024
#define LEAST_MIB 16
/* Of the free space. A benchmark should not fill a disk that others use. */
#define LARGEST_SHARE 4

EMBED_FILE(quick_profile, "examples/quick.fio");
EMBED_FILE(quick_files_profile, "examples/quick-files.fio");

void profile_override(struct script *script, const char *origin, const char *name,
		      const char *value)
{
	script_override(script, &(struct setting){ option_find(name), value, .origin = origin });
}

int profile_use_nameless_file(struct command *command, const char *mode, const char *folder,
			      struct error *err)
{
	struct script *script = &command->script;
	char *path = pool_printf(script->pool, "%s/brio-%s.XXXXXX", folder, mode);
	const uint64_t mib = free_bytes_for(path) / LARGEST_SHARE / MIB;
	const int fd = mkostemp(path, O_CLOEXEC);

	if (fd < 0 || unlink(path))
		return fail_errno(err, errno, "%s: cannot make a scratch file in %s", mode, folder);
	if (mib < LEAST_MIB)
		return fail(err, ENOSPC, "%s: %s needs %d MiB of free space", mode, folder,
			    LEAST_MIB * LARGEST_SHARE);
	if (mib < PROFILE_MIB)
		profile_override(script, mode, "size",
				 pool_printf(script->pool, "%" PRIu64 "m", mib));
	command->scratch_path = pool_printf(script->pool, "/proc/self/fd/%d", fd);
	command->scratch_name = path;
	profile_override(script, mode, "filename", command->scratch_path);
	profile_override(script, mode, "unlink", "0");
	profile_override(script, mode, "verify_state_save", "0");
	return 0;
}

/* Whether it makes a job write or trim. */
static bool makes_writes(const struct setting *setting)
{
	const char *name = setting->row->name, *value = setting_text(setting);

	if (!strcmp(name, "rw"))
		return strcasestr(value, "write") || strcasestr(value, "rw") ||
		       strcasestr(value, "trim");
	return text_has_word(
		       "trim_percentage read_iolog replay_redirect allow_mounted_write overwrite",
		       name) &&
	       strcmp(value, "0") != 0;
}

/* Keeps the jobs that read, and gives them the whole device. --readonly then guards the rest. */
static int use_device(struct command *command, const char *device, struct error *err)
{
	struct script *script = &command->script;
	size_t kept = 0;

	profile_override(script, "quick", "overwrite", "0");
	vec_for_each(section, &script->sections) {
		bool writes = false;

		vec_for_each(setting, &section->settings)
			writes |= makes_writes(setting);
		if (writes && script->wanted.list.count)
			return fail(err, EINVAL,
				    "quick only reads a block device, so it takes no --section=%s",
				    section->title);
		if (!writes)
			script->sections.items[kept++] = *section;
	}
	script->sections.count = kept;
	command->readonly = true;
	profile_override(script, "quick", "filename",
			 text_replace(script->pool, device, ":", "\\:"));
	profile_override(script, "quick", "size", "100%");
	return 0;
}

static int check_option(const struct command *command, const struct setting *setting,
			bool is_device, struct error *err)
{
	if (!strcmp(setting->row->name, "file_ops"))
		return fail(
			err, EINVAL,
			"quick takes no --file_ops; brio quick --files already measures six file operations");
	if (command->quick_files && !strcmp(setting->row->name, "nrfiles"))
		return 0;
	if (is_device && makes_writes(setting))
		return fail(err, EINVAL, "quick only reads a block device, so it takes no --%s=%s",
			    setting->row->name, setting_text(setting));
	if (!text_has_word(
		    "filename filename_format directory opendir nrfiles unlink unlink_each_loop",
		    setting->row->name))
		return 0;
	return fail(err, EINVAL, "quick takes no --%s; name a directory: brio quick DIR",
		    setting->row->name);
}

int quick_read(struct command *command, bool runs_here, struct error *err)
{
	const char *place = command->operands.count ? command->operands.items[0] : ".";
	struct stat status;
	const bool is_device =
		!has_hosts(&command->clients) && !stat(place, &status) && S_ISBLK(status.st_mode);
	struct script *script = &command->script;
	const setting_list typed = script->all_globals;

	if (script->sections.count)
		return fail(err, EINVAL, "quick has its own jobs, so it takes no --name");
	if (command->operands.count > 1)
		return fail(err, EINVAL, "quick takes one directory or block device");
	if (is_device && command->quick_files)
		return fail(err, EINVAL,
			    "quick --files needs a directory, and %s is a block device", place);
	if (!*place)
		return fail(err, EINVAL, "quick: the name of the directory is empty");
	vec_for_each(setting, &typed)
		if (check_option(command, setting, is_device, err))
			return -1;
	vec_for_each(axis, &command->sweep.axes)
		vec_for_each(setting, axis)
			if (check_option(command, setting, is_device, err))
				return -1;
	*script = (struct script){ .pool = script->pool,
				   .expansion = script->expansion,
				   .wanted = script->wanted };
	if (command->quick_files) {
		if (script_read_text(script, "quick-files.fio",
				     pool_strdup(script->pool, quick_files_profile), err) ||
		    (runs_here && profile_use_scratch_files(command, "quick", place, err)))
			return -1;
	} else if (script_read_text(script, "quick.fio", pool_strdup(script->pool, quick_profile),
				    err) ||
		   (is_device ? use_device(command, place, err)
			      : runs_here &&
					profile_use_nameless_file(command, "quick", place, err))) {
		return -1;
	}
	script_override_all(script, &typed);
	return 0;
}
