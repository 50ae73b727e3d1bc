/*
 * Reads a job's counters from /proc. Helper threads are found by name: while it starts them, a
 * watched thread calls itself "brio-TID", which they inherit; the kernel's are "iou-wrk-TID" and
 * "iou-sqp-TID".
 */
#include "sys/task.h"

#include <dirent.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/clock.h"
#include "sys/sysfs.h"

#define INITIAL_PID_NAMESPACE_INODE 0xEFFFFFFCU
/* What pthread_getcpuclockid() gives, for a thread that has no pthread_t. */
#define CPU_CLOCK_OF(tid) ((clockid_t)(~(unsigned)(tid) << 3 | 6))

struct thread {
	pid_t tid;
	bool is_helper;
	_Atomic uint64_t *sums; /* of the watched thread that it is or helps, until that ends */
	uint64_t cpu_ns, counters[HELPER_COUNTERS]; /* as last sampled */
};

static __thread _Atomic uint64_t own_sums[HELPER_COUNTERS];
static __thread bool is_watched;
static __thread char own_name[16];

/* The watched threads and their helpers, by id. One table serves all, so that each name is read
 * once. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct thread *threads;
static size_t thread_count, thread_room, watched_count;

static int compare_ids(const void *tid, const void *thread)
{
	return *(const pid_t *)tid - ((const struct thread *)thread)->tid;
}

static struct thread *find(pid_t tid)
{
	return thread_count ? bsearch(&tid, threads, thread_count, sizeof(*threads), compare_ids)
			    : NULL;
}

/* No pool: running out of memory there would end the thread with the lock held. */
static void insert(struct thread thread)
{
	size_t place = thread_count;

	if (thread_count == thread_room) {
		struct thread *grown =
			reallocarray(threads, 2 * thread_room + 16, sizeof(*threads));

		if (!grown)
			return;
		threads = grown;
		thread_room = 2 * thread_room + 16;
	}
	for (; place && threads[place - 1].tid > thread.tid; place--)
		threads[place] = threads[place - 1];
	threads[place] = thread;
	thread_count++;
}

/* The folder lists threads oldest first, so a poller is known before its own workers. */
static void find_new_threads(void)
{
	DIR *tasks = opendir("/proc/self/task");

	for (const struct dirent *task; tasks && (task = readdir(tasks));) {
		const pid_t tid = (pid_t)strtol(task->d_name, NULL, 10);
		const struct thread *owner;
		char folder[32], name[32];

		if (!tid || find(tid))
			continue;
		snprintf(folder, sizeof(folder), "/proc/self/task/%d", tid);
		if (!sysfs_line(folder, "comm", name, sizeof(name)))
			continue;
		if (strncmp(name, "brio-", 5) != 0 && strncmp(name, "iou-", 4) != 0)
			continue;
		owner = find((pid_t)strtol(strrchr(name, '-') + 1, NULL, 10));
		if (owner && owner->sums)
			insert((struct thread){ tid, true, .sums = owner->sums });
	}
	if (tasks)
		closedir(tasks);
}

static bool add_field(const char *folder, const char *file, const char *key, uint64_t *sum)
{
	char value[32];

	if (!sysfs_field(folder, file, key, value, sizeof(value)))
		return false;
	*sum += strtoull(value, NULL, 10);
	return true;
}

/* The stat file counts in ticks of 10 ms, so it only splits the exact time into user and system. */
static bool read_counters(pid_t tid, uint64_t cpu_ns, uint64_t counters[HELPER_COUNTERS])
{
	enum {
		MINOR_FAULTS = 10,
		MAJOR_FAULTS = 12,
		USER_TICKS = 14,
		SYSTEM_TICKS,
		FIELDS
	};
	uint64_t fields[FIELDS] = { 0 };
	char folder[32], line[512], *at;

	snprintf(folder, sizeof(folder), "/proc/self/task/%d", tid);
	if (!sysfs_line(folder, "stat", line, sizeof(line)) || !(at = strrchr(line, ')')))
		return false;
	at += strlen(") S");
	for (int i = 4; i < FIELDS; i++)
		fields[i] = strtoull(at, &at, 10);
	counters[HELPER_USER_NS] = mul_div(cpu_ns, fields[USER_TICKS],
					   max_u64(fields[USER_TICKS] + fields[SYSTEM_TICKS], 1));
	counters[HELPER_SYSTEM_NS] = cpu_ns - counters[HELPER_USER_NS];
	counters[HELPER_MAJOR_FAULTS] = fields[MAJOR_FAULTS];
	counters[HELPER_MINOR_FAULTS] = fields[MINOR_FAULTS];
	counters[HELPER_READS_HIDDEN] =
		!add_field(folder, "io", "read_bytes", &counters[HELPER_READ_BYTES]);
	return add_field(folder, "status", "voluntary_ctxt_switches",
			 &counters[HELPER_CONTEXT_SWITCHES]) &&
	       add_field(folder, "status", "nonvoluntary_ctxt_switches",
			 &counters[HELPER_CONTEXT_SWITCHES]);
}

/* Returns false if the thread has ended. What it had used stays in the sums. */
static bool sample(struct thread *thread)
{
	const uint64_t cpu_ns = system_clock_ns(CPU_CLOCK_OF(thread->tid));
	uint64_t counters[HELPER_COUNTERS] = { 0 };

	if (thread->is_helper && thread->sums && cpu_ns > thread->cpu_ns &&
	    read_counters(thread->tid, cpu_ns, counters)) {
		for (int i = 0; i < HELPER_COUNTERS; i++)
			thread->sums[i] += counters[i] - thread->counters[i];
		memcpy(thread->counters, counters, sizeof(counters));
		thread->cpu_ns = cpu_ns;
	}
	return cpu_ns;
}

static void sample_threads(bool all)
{
	size_t kept = 0;

	pthread_mutex_lock(&lock);
	if (watched_count)
		find_new_threads();
	for (size_t i = 0; i < thread_count; i++)
		if ((!all && threads[i].sums != own_sums) || sample(&threads[i]))
			threads[kept++] = threads[i];
	thread_count = kept;
	pthread_mutex_unlock(&lock);
}

void helpers_sample_own(void)
{
	if (is_watched)
		sample_threads(false);
}

void helpers_sample_all(void)
{
	sample_threads(true);
}

void helpers_watch(void)
{
	const struct thread self = { gettid(), .sums = own_sums };
	struct thread *known;
	char name[16];

	snprintf(name, sizeof(name), "brio-%d", self.tid);
	pthread_mutex_lock(&lock);
	prctl(PR_GET_NAME, own_name);
	prctl(PR_SET_NAME, name);
	known = find(self.tid);
	if (known)
		*known = self;
	else
		insert(self);
	watched_count++;
	is_watched = true;
	pthread_mutex_unlock(&lock);
}

void helpers_started(void)
{
	if (is_watched)
		prctl(PR_SET_NAME, own_name);
}

void helpers_unwatch(void)
{
	if (!is_watched)
		return;
	pthread_mutex_lock(&lock);
	for (size_t i = 0; i < thread_count; i++)
		if (threads[i].sums == own_sums)
			threads[i].sums = NULL;
	if (!--watched_count) {
		free(threads);
		threads = NULL;
		thread_count = thread_room = 0;
	}
	is_watched = false;
	pthread_mutex_unlock(&lock);
}

uint64_t helpers_count(enum helper_counter counter)
{
	return own_sums[counter];
}

bool helpers_of_io_uring_are_visible(void)
{
	struct stat status;

	return !stat("/proc/self/ns/pid", &status) && status.st_ino == INITIAL_PID_NAMESPACE_INODE;
}

struct task_counters task_counters_read(bool is_thread)
{
	struct task_counters counters = { 0 };
	char line[128], *rest;
	struct rusage usage;

	if (!getrusage(is_thread ? RUSAGE_THREAD : RUSAGE_SELF, &usage)) {
		/* The file shows that the kernel counts, but a job under uid may not read it. */
		counters.has_io =
			!access("/proc/self/io", F_OK) && !helpers_count(HELPER_READS_HIDDEN);
		counters.storage_read_bytes = (uint64_t)usage.ru_inblock * SECTOR_BYTES +
					      helpers_count(HELPER_READ_BYTES);
	}
	counters.has_schedule = sysfs_line("/proc/thread-self", "schedstat", line, sizeof(line));
	if (counters.has_schedule) {
		counters.runnable_ns = strtoull(line, &rest, 10);
		counters.runnable_ns += strtoull(rest, NULL, 10);
	}
	if (!getrusage(RUSAGE_THREAD, &usage))
		counters.sleeps = (uint64_t)usage.ru_nvcsw;
	return counters;
}
