/* The profiles of `brio check`, and their scratch files. */
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/subcommands.h"
#include "integrity/format.h"
#include "sys/scratch.h"
#include "workload/tree.h"

EMBED_FILE(etcd_profile, "examples/profiles/etcd.fio");
EMBED_FILE(etcd_heavy_profile, "examples/profiles/etcd-heavy.fio");
EMBED_FILE(postgres_profile, "examples/profiles/postgres.fio");
EMBED_FILE(vm_profile, "examples/profiles/vm.fio");

#define BUILT_IN "the built-in ones are etcd, etcd-heavy, postgres and vm"

static const struct noted_text built_in[] = {
	{ "etcd", etcd_profile },
	{ "etcd-heavy", etcd_heavy_profile },
	{ "postgres", postgres_profile },
	{ "vm", vm_profile },
};

static int read_profile(struct command *command, const char *name, struct error *err)
{
	struct script *script = &command->script;
	struct stat status;

	for (size_t i = 0; i < ARRAY_SIZE(built_in); i++) {
		if (strcmp(name, built_in[i].name) != 0)
			continue;
		command->has_built_in_profile = true;
		return script_read_text(script, pool_printf(script->pool, "%s.fio", name),
					pool_strdup(script->pool, built_in[i].text), err);
	}
	if (!note_find(&script->expansion->files, name) &&
	    (stat(input_path(name), &status) || S_ISDIR(status.st_mode)))
		return fail(
			err, ENOENT,
			"check: %s is neither a profile nor a job file, and the profile comes first: brio check PROFILE DIR; " BUILT_IN,
			name);
	return script_read_file(script, name, err);
}

/* A profile that says where its files are must not get a verdict on some other disk. */
static int check_places(const struct script *script, bool has_folder, struct error *err)
{
	vec_for_each(section, &script->sections) {
		vec_for_each(setting, &section->settings) {
			const char *name = setting->row->name;

			if (!strcmp(name, "directory") && !has_folder)
				return fail_setting(
					setting, err,
					"check runs in the directory that follows the profile: brio check PROFILE DIR");
			if (text_has_word("filename filename_format", name) &&
			    *setting_text(setting) == '/')
				return fail_setting(
					setting, err,
					"check runs only on scratch files; give a plain name here, and the directory as brio check PROFILE DIR");
		}
	}
	return 0;
}

/* Some file systems have no folders, so a random prefix keeps the files apart from the user's. */
int profile_use_scratch_files(struct command *command, const char *mode, const char *folder,
			      struct error *err)
{
	struct script *script = &command->script;

	if (access(pool_printf(script->pool, "%s/", folder), W_OK))
		return fail_errno(err, errno, "%s: cannot make scratch files in %s", mode, folder);
	command->scratch_prefix =
		pool_printf(script->pool, "brio-%s.%016" PRIx64 ".", mode, nonce_new());
	command->scratch_files = pool_new(script->pool, struct scratch, 1);
	profile_override(script, mode, "directory", text_replace(script->pool, folder, ":", "\\:"));
	profile_override(script, mode, "verify_state_save", "0");
	return 0;
}

int profile_read(struct command *command, bool runs_here, struct error *err)
{
	const text_list *operands = &command->operands;
	const char *folder = operands->count > 1 ? operands->items[1] : ".";
	struct script *script = &command->script;
	const setting_list typed = script->all_globals;

	if (!operands->count || operands->count > 2)
		return fail(
			err, EINVAL,
			"check takes a profile and a directory, as in brio check etcd /var/lib; " BUILT_IN);
	if (script->sections.count)
		return fail(err, EINVAL, "check has its profile's jobs, so it takes no --name");
	if (!*folder)
		return fail(err, EINVAL, "check: the name of the directory is empty");
	vec_for_each(setting, &typed)
		if (text_has_word("filename directory opendir", setting->row->name))
			return fail(err, EINVAL,
				    "check takes no --%s; name a directory: brio check PROFILE DIR",
				    setting->row->name);
	*script = (struct script){ .pool = script->pool,
				   .expansion = script->expansion,
				   .wanted = script->wanted };
	if (read_profile(command, operands->items[0], err))
		return -1;
	script_override_all(script, &typed);
	if (check_places(script, operands->count > 1, err))
		return -1;
	return runs_here ? profile_use_scratch_files(command, "check", folder, err) : 0;
}

int profile_claim_files(const struct command *command, const struct plan_set *set,
			struct error *err)
{
	struct pool *pool = command->script.pool;
	struct scratch *scratch = command->scratch_files;
	bool has_more = false;

	if (!command->scratch_prefix)
		return 0;
	vec_for_each(plan, &set->plans) {
		const struct tree *tree = plan->workload.tree;

		if (tree && !tree_is_real(tree)) {
			has_more |= !scratch->prefix;
			scratch->prefix =
				pool_printf(pool, "%s/%s", tree->folder, command->scratch_prefix);
			continue;
		}
		for (size_t i = 0; i < plan->workload.file_count; i++) {
			const char *path = plan->files[i].path;

			if (!strstr(path, command->scratch_prefix))
				return fail(
					err, EINVAL,
					"%s: job %s: check runs only on scratch files, and %s is not one",
					plan->section->origin, plan->name, path);
			*vec_push(pool, &scratch->files) = (char *)path;
			has_more = true;
		}
	}
	return has_more ? scratch_remove_at_exit(scratch, err) : 0;
}
