/* Creates, joins and removes control groups, of either version. */
#include "sys/cgroup.h"

#include <errno.h>
#include <limits.h>
#include <mntent.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/clock.h"
#include "sys/sysfs.h"

/* Each I/O policy that shares by weight has a file of its own. By is_v2. */
static const char *const weight_files[2][2] = {
	{ "blkio.weight", "blkio.bfq.weight" },
	{ "io.weight", "io.bfq.weight" },
};

int cgroup_locate(struct pool *pool, const char *name, struct cgroup *group, struct error *err)
{
	FILE *mounts = setmntent("/proc/self/mounts", "re");
	const struct mntent *mount;

	*group = (struct cgroup){ 0 };
	if (!mounts)
		return fail_errno(err, errno, "cannot read /proc/self/mounts");
	name += strspn(name, "/");
	while ((!group->folder || group->is_v2) && (mount = getmntent(mounts))) {
		bool is_v1 = !strcmp(mount->mnt_type, "cgroup") && hasmntopt(mount, "blkio");

		if (is_v1 || (!group->folder && !strcmp(mount->mnt_type, "cgroup2")))
			*group = (struct cgroup){ pool_printf(pool, "%s/%s", mount->mnt_dir, name),
						  !is_v1 };
	}
	endmntent(mounts);
	return group->folder ? 0 : fail(err, ENOENT, "neither cgroup v2 nor v1's blkio is mounted");
}

int cgroup_create(const struct cgroup *group, bool *created, struct error *err)
{
	*created = !mkdir(group->folder, 0755);
	if (!*created && errno != EEXIST)
		return fail_errno(err, errno, "cannot create %s", group->folder);
	return 0;
}

static bool has_file(const struct cgroup *group, const char *name)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/%s", group->folder, name);
	return !access(path, F_OK);
}

int cgroup_check_weight(const struct cgroup *group, struct error *err)
{
	const char *const *names = weight_files[group->is_v2];

	if (has_file(group, names[0]) || has_file(group, names[1]))
		return 0;
	return fail(err, ENOTSUP, "%s has neither %s nor %s; %s", group->folder, names[0], names[1],
		    group->is_v2 ? "its parent's cgroup.subtree_control must list io"
				 : "the kernel needs the bfq scheduler");
}

int cgroup_set_weight(const struct cgroup *group, unsigned weight, struct error *err)
{
	char text[16];

	snprintf(text, sizeof(text), "%u", weight);
	for (size_t i = 0; i < ARRAY_SIZE(weight_files[0]); i++) {
		const char *name = weight_files[group->is_v2][i];
		int code = sysfs_write(group->folder, name, text);

		if (code && code != ENOENT)
			return fail_errno(err, code, "cannot write %s/%s", group->folder, name);
	}
	return 0;
}

int cgroup_join(const struct cgroup *group, struct error *err)
{
	int code = sysfs_write(group->folder, group->is_v2 ? "cgroup.procs" : "tasks", "0");

	return code ? fail_errno(err, code, "cannot join %s", group->folder) : 0;
}

/* A task leaves its group a moment after it can be reaped. */
void cgroup_remove(const struct cgroup *group, uint64_t deadline_ns)
{
	while (rmdir(group->folder) && errno == EBUSY && monotonic_ns() < deadline_ns)
		usleep(1000);
}
