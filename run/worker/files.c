/* Opens, flushes and closes a worker's files, with at most open_limit of them open. */
#include <fcntl.h>

#include "run/worker/files.h"
#include "run/worker/io_errors.h"
#include "run/worker/layout.h"
#include "run/worker/recorder.h"
#include "run/worker/verify/verifier.h"
#include "sys/disks.h"

struct held_files {
	uint32_t count, last_evicted;
	uint32_t list[];
};

void files_init(struct worker *w)
{
	const size_t count = w->plan->workload.file_count;

	w->files = pool_new(&w->pool, struct worker_file, count);
	w->held = pool_array(&w->pool, 1, sizeof(*w->held) + count * sizeof(*w->held->list));
}

static const char *path_of(const struct worker *w, uint32_t file)
{
	return w->plan->files[file].path;
}

static const struct target_ops *target_of(const struct worker *w)
{
	return engine_target(w->plan->engine);
}

static bool is_real(const struct worker *w)
{
	return !(w->plan->engine->flags & ENGINE_NO_FILES);
}

static void check_call(struct worker *w, uint32_t file, const char *call, int code)
{
	struct error err;

	if (!code || full_ends_job(w, code))
		return;
	error_format_errno(&err, code, "%s: %s failed", path_of(w, file), call);
	worker_error(w, ERRORS_WRITE, &err);
}

/* The kernel reports a failed write-back once, so no later fsync would. */
static void check_write_back(struct worker *w, uint32_t file, int code)
{
	check_call(w, file, "write-back", code);
	if (code && w->verifier)
		checkpoint_flushed(w, file, 0, false);
}

/*
 * Waiting for a file's dirty pages must not count as the job's own time, so only a reader that has
 * not begun does it. A block device is always written back, as in fio.
 */
void file_invalidate(struct worker *w, uint32_t file)
{
	const struct region *region = &w->plan->workload.regions[file];
	const bool write_back = w->plan->files[file].target.kind == TARGET_BLOCK_DEVICE ||
				(!plan_writes(w->plan) && w->slot->state < JOB_RUNNING);
	int code;

	if (!w->files[file].has_fd || !target_of(w)->drop_cache)
		return;
	in_flight_add_call(w->slot->in_flight, write_back ? "write-back" : "posix_fadvise", file);
	code = target_of(w)->drop_cache(w->files[file].fd, region->start, region->bytes,
					write_back ? DROP_ALL : DROP_CLEAN);
	in_flight_remove_call(w->slot->in_flight);
	if (plan_writes(w->plan))
		check_write_back(w, file, code);
}

static int open_file(struct worker *w, uint32_t file, struct error *err)
{
	const char *path = path_of(w, file);
	const struct open_request request = { w->plan->file.open_flags,
					      w->plan->files[file].is_standard
						      ? plan_standard_fd(w->plan)
						      : -1,
					      w->plan->file.write_hint };
	const int fd = target_of(w)->open(w->plan->engine_config, path, &request, err);
	int status;

	if (fd < 0)
		return -1;
	status = w->engine.attach ? w->engine.attach(w->queue, file, fd) : 0;
	if (status) {
		target_of(w)->close(fd);
		return fail_errno(err, -status, "%s cannot use %s", w->engine.name, path);
	}
	w->files[file].fd = fd;
	w->files[file].has_fd = true;
	return 0;
}

bool file_hold(struct worker *w, uint32_t file)
{
	const struct file_policy *policy = &w->plan->file;
	const struct region *region = &w->plan->workload.regions[file];
	const uint32_t limit = w->plan->workload.open_limit;
	struct worker_file *f = &w->files[file];
	struct error err;
	bool failed;

	/* The file picker keeps within open_limit, but a flush or verify may need another file. */
	if (w->held->count >= limit) {
		w->held->last_evicted = (w->held->last_evicted + 1) % w->held->count;
		file_release(w, w->held->list[w->held->last_evicted]);
	}
	while (!f->users && w->slot->open_files >= limit && (w->in_flight || w->batched))
		loop_reap_until(w, NEVER);
	if (w->abandoned)
		return false;
	in_flight_add_call(w->slot->in_flight, "open", file);
	failed = !f->users && is_real(w) && open_file(w, file, &err);
	in_flight_remove_call(w->slot->in_flight);
	if (failed) {
		if (!full_ends_job(w, err.code))
			worker_fail(w, &err);
		return false;
	}
	w->slot->open_files += !f->users;
	f->held_at = w->held->count++;
	w->held->list[f->held_at] = file;
	f->users++;
	f->held = f->used = true;
	if (w->recorder)
		recorder_note(w, file, TRACE_OPEN, NULL);
	if (policy->invalidate)
		file_invalidate(w, file);
	/* A file that refuses posix_fadvise, such as a pipe, is used all the same. */
	if (policy->advice >= 0 && f->has_fd && target_of(w)->advise) {
		in_flight_add_call(w->slot->in_flight, "posix_fadvise", file);
		target_of(w)->advise(f->fd, region->start, region->bytes, policy->advice);
		in_flight_remove_call(w->slot->in_flight);
	}
	return true;
}

/* A file that was closed earlier is opened again, just for this. Returns whether it succeeded. */
static bool sync_file(struct worker *w, uint32_t file, bool whole_file_system)
{
	const char *call = whole_file_system ? "syncfs" : "fsync";
	const int open_fd = w->files[file].has_fd ? w->files[file].fd : -1;
	char folder[PATH_MAX];
	struct error err;
	int fd = open_fd, code;

	in_flight_add_call(w->slot->in_flight, call, file);
	/* An engine that opens no file may have removed this one, so its directory is used. */
	if (fd < 0 && whole_file_system && !is_real(w))
		fd = plan_open(w->plan, folder_of(path_of(w, file), folder), O_RDONLY, &err);
	else if (fd < 0)
		fd = plan_open(w->plan, path_of(w, file), O_WRONLY, &err);
	code = fd < 0 ? err.code : target_of(w)->sync(fd, whole_file_system);
	in_flight_remove_call(w->slot->in_flight);

	check_call(w, file, call, code);
	w->slot->unmeasured_flushes += !w->ramping && !w->slot->end_ns;
	if (fd >= 0 && fd != open_fd)
		target_of(w)->close(fd);
	return !code;
}

void file_flush(struct worker *w, uint32_t file)
{
	const uint64_t completed = w->verifier ? checkpoint_completed_writes(w) : 0;
	const bool succeeded = sync_file(w, file, false);

	if (w->verifier)
		checkpoint_flushed(w, file, completed, succeeded);
}

void file_evict(struct worker *w, uint32_t file)
{
	const int fd = w->files[file].fd;
	int code;

	if (!target_of(w)->drop_cache)
		return;
	if (w->engine.flags & ENGINE_MAPS)
		w->engine.detach(w->queue, file);
	in_flight_add_call(w->slot->in_flight, "write-back", file);
	code = target_of(w)->drop_cache(
		fd, 0, 0, w->plan->file.open_flags & O_DIRECT ? DROP_FOR_DIRECT : DROP_ALL);
	in_flight_remove_call(w->slot->in_flight);
	check_write_back(w, file, code);
}

void file_close(struct worker *w, uint32_t file)
{
	struct worker_file *f = &w->files[file];

	w->slot->open_files--;
	if (!engine_has_targets(&w->engine))
		return;
	if (w->plan->file.fsync_on_close && f->used)
		file_flush(w, file);
	if (w->engine.detach)
		w->engine.detach(w->queue, file);
	/* On a network file system this can be the only report of a failed write. */
	in_flight_add_call(w->slot->in_flight, "close", file);
	if (f->has_fd)
		check_call(w, file, "close", target_of(w)->close(f->fd));
	f->has_fd = false;
	in_flight_remove_call(w->slot->in_flight);
}

void file_release(struct worker *w, uint32_t file)
{
	struct worker_file *f = &w->files[file];

	if (!f->held)
		return;
	if (w->recorder)
		recorder_note(w, file, TRACE_CLOSE, NULL);
	f->held = false;
	w->held->list[f->held_at] = w->held->list[--w->held->count];
	w->files[w->held->list[f->held_at]].held_at = f->held_at;
	if (!--f->users)
		file_close(w, file);
}

/* On a block device syncfs would flush /dev, so a device gets an fsync. */
static void flush_file_systems(struct worker *w)
{
	struct pool scratch = { 0 };
	device_list flushed = { 0 };

	for (uint32_t i = 0; i < w->plan->workload.file_count; i++) {
		const struct target *target = &w->plan->files[i].target;

		if (!w->files[i].used)
			continue;
		if (target->kind == TARGET_BLOCK_DEVICE)
			file_flush(w, i);
		else if (device_list_add(&flushed, &scratch, target->device))
			sync_file(w, i, true);
	}
	pool_free(&scratch);
}

void files_flush(struct worker *w)
{
	const struct file_policy *policy = &w->plan->file;

	if (!engine_has_targets(&w->engine) ||
	    !(policy->end_fsync || policy->end_syncfs || policy->fsync_on_close))
		return;
	if (policy->end_syncfs)
		flush_file_systems(w);
	for (uint32_t i = 0; i < w->plan->workload.file_count; i++) {
		struct worker_file *f = &w->files[i];

		if (f->used && (policy->fsync_on_close ? f->users : policy->end_fsync))
			file_flush(w, i);
		f->used = false;
	}
}

void files_release_all(struct worker *w)
{
	for (uint32_t i = 0; w->held->count && i < w->plan->workload.file_count; i++)
		file_release(w, i);
}

void files_renew(struct worker *w)
{
	if (w->verifier && w->verifier->pass_ended)
		return;
	w->renewal_due = false;
	loop_drain(w);
	files_release_all(w);
	/* What failed to verify is kept to be looked at, and so is the last pass of a timed job. */
	if (!worker_attend(w))
		return;
	layout_remove(w->plan, w->slot);
	if (w->plan->layout.fill)
		layout_files(w->plan, w->slot, true);
	if (w->slot->failed)
		worker_fail(w, &w->slot->error);
	/* A file that the job does not come to again needs no flush. */
	for (uint32_t i = 0; i < w->plan->workload.file_count; i++)
		w->files[i].used = false;
	worker_attend(w);
}
