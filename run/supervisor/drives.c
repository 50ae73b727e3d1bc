/* Finds the NVMe drives of a run, has their logs read, and adds them to the result. */
#include "run/supervisor/drives.h"

#include <unistd.h>

#include "run/findings/drive.h"
#include "sys/disks.h"
#include "sys/loops.h"
#include "sys/storage.h"
#include "sys/sysfs.h"

/* The logs cover a whole drive, so its namespaces share one entry. */
static void add_namespace(struct run_drives *drives, struct run_state *run, const char *job,
			  const char *folder)
{
	const char *name = strrchr(folder, '/') + 1;
	const struct drive drive = {
		job, name, .folder = pool_strndup(run->pool, folder, (size_t)(name - folder))
	};
	struct drive_reading *readings;

	vec_for_each(known, &drives->list)
		if (!strcmp(known->folder, drive.folder))
			return;
	readings = pool_shared(&run->shared, DRIVE_MOMENTS * sizeof(*readings));
	readings[BEFORE_JOBS].device = readings[AFTER_JOBS].device = block_device_number(folder);
	*vec_push(run->pool, &drives->list) = drive;
	drives->list.items[drives->list.count - 1].readings = readings;
}

/* The list gains the members of stacked devices as it is walked, and so theirs too. */
static void add_drives_under(struct run_drives *drives, struct run_state *run, const char *job,
			     dev_t device)
{
	disk_list disks = { 0 };

	disk_list_add(&disks, run->pool, device);
	for (size_t i = 0; i < disks.count; i++) {
		const char *folder = disks.items[i].folder;

		if (sysfs_number(folder, "nsid"))
			add_namespace(drives, run, job, folder);
		else if (i)
			disk_list_add(&disks, run->pool, block_device_number(folder));
	}
}

void drives_find(struct run_drives *drives, struct run_state *run)
{
	device_list known = { 0 };
	mount_list mounts;

	if (access("/sys/class/nvme", F_OK))
		return;
	mounts = mounts_read(run->pool);
	vec_for_each(plan, &run->set->plans) {
		if (!engine_opens_local_files(plan->engine))
			continue;
		for (uint32_t i = 0; i < plan->workload.file_count; i++) {
			const struct plan_file *file = &plan->files[i];

			if (file->target.device &&
			    device_list_add(&known, run->pool, file->target.device))
				add_drives_under(
					drives, run, plan->name,
					storage_of(&mounts, file->path, &file->target).device);
		}
	}
}

static void take_reading(void *argument)
{
	struct drive_reading *reading = argument;

	reading->state =
		drive_logs_read(reading->device, &reading->logs) ? READING_DONE : READING_REFUSED;
}

void drive_start_reading(struct run_drives *drives, const struct run_state *run,
			 const struct drive *drive, enum drive_moment moment)
{
	if (moment == AFTER_JOBS && drive->readings[BEFORE_JOBS].state != READING_DONE)
		return;
	drives->task = (struct task){ take_reading, &drive->readings[moment], run->arena,
				      &run->arena->slots[run->job_count + DRIVE_TASK_SLOT],
				      .may_be_abandoned = true };
	task_start(&drives->task);
}

void collect_drives(const struct run_drives *drives, struct pool *pool, struct result *result)
{
	struct finder finder = { pool, result->findings, .skipped_checks = result->skipped_checks };

	vec_for_each(drive, &drives->list) {
		const struct drive_reading *readings = drive->readings;
		struct drive_result entry = { .job = drive->job, .device = drive->name };

		if (readings[AFTER_JOBS].state == READING_DONE) {
			const struct drive_health start = drive_health_of(
							  &readings[BEFORE_JOBS].logs),
						  end = drive_health_of(&readings[AFTER_JOBS].logs);

			judge_drive(&finder, &start, &end, &entry);
			*vec_push(pool, &result->drives) = entry;
		} else if (readings[BEFORE_JOBS].state != READING_REFUSED) {
			skip_drive(&finder, &entry);
		}
	}
	result->findings = finder.findings;
	result->skipped_checks = finder.skipped_checks;
}
