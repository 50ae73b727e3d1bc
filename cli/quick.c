/* The profile of `brio quick`, and its scratch file. */
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/subcommands.h"
#include "sys/target.h"

#define PROFILE_MIB 1024
#define LEAST_MIB 16
/* Of the free space. A benchmark should not fill a disk that others use. */
#define LARGEST_SHARE 4

extern const char quick_profile[];
__asm__(".pushsection .rodata\n"
	".globl quick_profile\n"
	"quick_profile: .incbin \"examples/quick.fio\"\n"
	".byte 0\n"
	".popsection");

static void override(struct script *script, const char *name, const char *value)
{
	script_override(script, &(struct setting){ option_find(name), value, .origin = "quick" });
}

static int use_scratch_file(struct command *command, const char *folder, struct error *err)
{
	struct script *script = &command->script;
	char *path = pool_printf(script->pool, "%s/brio-quick.XXXXXX", folder);
	const uint64_t mib = free_bytes_for(path) / LARGEST_SHARE / MIB;
	const int fd = mkostemp(path, O_CLOEXEC);

	if (fd < 0 || unlink(path))
		return fail_errno(err, errno, "quick: cannot make a scratch file in %s", folder);
	if (mib < LEAST_MIB)
		return fail(err, ENOSPC, "quick: %s needs %d MiB of free space", folder,
			    LEAST_MIB * LARGEST_SHARE);
	if (mib < PROFILE_MIB)
		override(script, "size", pool_printf(script->pool, "%" PRIu64 "m", mib));
	command->scratch_path = pool_printf(script->pool, "/proc/self/fd/%d", fd);
	command->scratch_name = path;
	override(script, "filename", command->scratch_path);
	override(script, "unlink", "0");
	override(script, "verify_state_save", "0");
	return 0;
}

static int check_option(const struct setting *setting, struct error *err)
{
	if (!text_has_word(
		    "filename filename_format directory opendir nrfiles unlink unlink_each_loop",
		    setting->row->name))
		return 0;
	return fail(err, EINVAL, "quick takes no --%s; name a folder: brio quick DIR",
		    setting->row->name);
}

int quick_read(struct command *command, const char *folder, struct error *err)
{
	struct script *script = &command->script;
	const setting_list typed = script->all_globals;

	if (script->sections.count)
		return fail(err, EINVAL, "quick has its own jobs, so it takes no --name");
	if (folder && !*folder)
		return fail(err, EINVAL, "quick: the name of the folder is empty");
	vec_for_each(setting, &typed)
		if (check_option(setting, err))
			return -1;
	vec_for_each(axis, &command->sweep.axes)
		if (check_option(axis->items, err))
			return -1;
	*script = (struct script){ .pool = script->pool,
				   .expansion = script->expansion,
				   .wanted = script->wanted };
	if (script_read_text(script, "quick.fio", pool_strdup(script->pool, quick_profile), err) ||
	    (folder && use_scratch_file(command, folder, err)))
		return -1;
	script_override_all(script, &typed);
	return 0;
}
