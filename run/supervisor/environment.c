/* Records what someone needs to reproduce or compare a result, and what the raw engine saw. */
#include "run/supervisor/environment.h"

#include <sys/utsname.h>
#include <unistd.h>

#include "run/findings/evidence.h"
#include "sys/geometry.h"
#include "sys/storage.h"
#include "sys/sysfs.h"

struct builder {
	struct pool *pool;
	struct facts facts;
};

static void add_count(struct builder *b, const char *name, uint64_t count)
{
	*vec_push(b->pool, &b->facts) = (struct evidence){ name, EVIDENCE_COUNT, .count = count };
}

static void add_ratio(struct builder *b, const char *name, double ratio)
{
	*vec_push(b->pool, &b->facts) = (struct evidence){ name, EVIDENCE_RATIO, .ratio = ratio };
}

static void add_text(struct builder *b, const char *name, const char *text)
{
	*vec_push(b->pool, &b->facts) =
		(struct evidence){ name, EVIDENCE_TEXT, .text = pool_strdup(b->pool, text) };
}

static struct facts host_facts(struct pool *pool, struct cpu_times start)
{
	const struct cpu_times now = host_cpu_times();
	struct builder b = { pool, { 0 } };
	struct utsname system = { 0 };
	char governor[64];

	uname(&system);
	add_text(&b, "hostname", system.nodename);
	add_text(&b, "kernel", system.release);
	add_text(&b, "architecture", system.machine);
	add_text(&b, "cpu_model", host_cpu_model(pool));
	add_count(&b, "cpus", (uint64_t)sysconf(_SC_NPROCESSORS_ONLN));
	if (sysfs_line("/sys/devices/system/cpu/cpu0/cpufreq", "scaling_governor", governor,
		       sizeof(governor)))
		add_text(&b, "cpu_governor", governor);
	add_count(&b, "memory_bytes",
		  (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE));
	add_ratio(&b, "cpu_steal_percent",
		  100 * (double)sub_saturating(now.stolen, start.stolen) /
			  (double)max_u64(sub_saturating(now.total, start.total), 1));
	return b.facts;
}

static void add_geometry(struct builder *b, dev_t device)
{
	struct geometry g;

	if (!geometry_read(b->pool, device, &g))
		return;
	add_text(b, "device", g.name);
	add_text(b, "model", g.model);
	add_count(b, "device_bytes", g.bytes);
	add_count(b, "logical_block", g.logical_block);
	add_count(b, "physical_block", g.physical_block);
	add_count(b, "direct_io_alignment", g.logical_block);
	add_count(b, "memory_alignment", g.memory_alignment);
	add_count(b, "largest_request", g.largest_request);
	add_count(b, "max_segments", g.most_segments);
	add_count(b, "optimal_io", g.optimal_io);
	add_count(b, "discard_granularity", g.discard_granularity);
	add_text(b, "write_cache", g.write_cache);
	add_text(b, "scheduler", g.scheduler);
	add_count(b, "rotational", g.rotational);
}

/* Layers and subvolumes are paths, which differ between containers that are otherwise alike. */
static const char *options_of(struct pool *pool, const struct mount *mount)
{
	const text_list all = text_split(pool, mount->options, ",");
	text_list kept = { 0 };

	vec_for_each(option, &all)
		if (!text_has_word("lowerdir lowerdir+ datadir+ upperdir workdir subvol subvolid",
				   pool_strndup(pool, *option, strcspn(*option, "="))))
			*vec_push(pool, &kept) = *option;
	return text_join(pool, &kept, ",");
}

static struct facts storage_facts(struct pool *pool, const char *path, struct storage storage)
{
	struct builder b = { pool, { 0 } };

	add_text(&b, "path", path);
	if (storage.mount) {
		add_text(&b, "file_system", storage.mount->type);
		add_text(&b, "mount_point", storage.mount->point);
		add_text(&b, "mount_source", storage.mount->source);
		add_text(&b, "mount_options", options_of(pool, storage.mount));
	}
	if (storage.upper) {
		add_text(&b, "upper_file_system", storage.upper->type);
		add_text(&b, "upper_mount_options", options_of(pool, storage.upper));
	}
	add_geometry(&b, storage.device);
	return b.facts;
}

static struct facts engine_facts(struct pool *pool, const struct job *job)
{
	struct builder b = { pool, { 0 } };

	add_text(&b, "job", job->plan->name);
	add_text(&b, "engine", job->plan->engine->name);
	add_text(
		&b, "features",
		pool_strndup(pool, job->slot->engine_features, sizeof(job->slot->engine_features)));
	add_text(&b, "clock", job->slot->used_cpu_clock ? "cpu" : "clock_gettime");
	add_text(&b, "loop", job->slot->used_general_loop ? "general" : "specialised");
	add_count(&b, "huge_page_buffer_bytes", job->slot->huge_buffer_bytes);
	return b.facts;
}

static struct facts raw_facts(struct pool *pool, const struct job *job)
{
	const struct splitting s = splitting_of(job->slot);
	struct builder b = { pool, { 0 } };

	add_text(&b, "job", job->plan->name);
	add_count(&b, "calls", s.calls);
	add_count(&b, "requests", s.requests);
	add_ratio(&b, "requests_per_call", s.requests_per_call);
	add_count(&b, "mean_call_bytes", s.call_bytes);
	add_count(&b, "mean_request_bytes", s.request_bytes);
	add_count(&b, "huge_page_buffer_bytes", job->slot->huge_buffer_bytes);
	add_geometry(&b, job->plan->files->target.device);
	return b.facts;
}

/* The files of one btrfs or overlay mount can have several device numbers. */
static void add_storage(struct pool *pool, const struct plan *plan, const mount_list *mounts,
			device_list *known, struct environment *environment)
{
	for (uint32_t i = 0;
	     i < plan->workload.file_count && engine_uses_local_storage(plan->engine); i++) {
		const struct plan_file *file = &plan->files[i];
		struct storage storage;

		if (!file->target.device || !device_list_add(known, pool, file->target.device))
			continue;
		storage = storage_of(mounts, file->path, &file->target);
		if (!storage.mount || storage.mount->device == file->target.device ||
		    device_list_add(known, pool, storage.mount->device))
			*vec_push(pool, &environment->storage) =
				storage_facts(pool, file->path, storage);
	}
}

static void add_remote_storage(struct pool *pool, const struct plan *plan, struct table *known,
			       struct environment *environment)
{
	const struct engine_traits *traits = &plan->engine_traits;
	const char *place = traits->only_target ?: traits->place;
	const char *name =
		pool_printf(pool, "%s (%s)", place ?: plan->files->path, plan->engine->name);
	struct builder b = { pool, { 0 } };

	if (!table_add(known, pool, name))
		return;
	add_text(&b, "path", plan->files->path);
	add_text(&b, "remote", name);
	*vec_push(pool, &environment->storage) = b.facts;
}

void collect_environment(const struct run_state *run, struct cpu_times at_start, struct pool *pool,
			 struct result *result)
{
	struct environment *environment = pool_new(pool, struct environment, 1);
	const mount_list mounts = mounts_read(pool);
	device_list known = { 0 };
	struct table remotes = { 0 };

	environment->host = host_facts(pool, at_start);
	for (const struct job *job = run->jobs; job < run->jobs + run->job_count; job++) {
		add_storage(pool, job->plan, &mounts, &known, environment);
		if (!job->plan->clone && engine_is_remote(job->plan->engine))
			add_remote_storage(pool, job->plan, &remotes, environment);
		if (!job->plan->clone)
			*vec_push(pool, &environment->engines) = engine_facts(pool, job);
		if (job->plan->engine->flags & ENGINE_RAW)
			*vec_push(pool, &result->raw) = raw_facts(pool, job);
	}
	result->environment = environment;
}
