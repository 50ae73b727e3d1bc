/* Saves a qualification, and takes it up again. */
#include "study/qualify/saved_run.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "report/qualification/words.h"
#include "report/saved/saved.h"

const char *saved_run_path(struct pool *pool, const char *folder, const char *device_path)
{
	const char *name = pool_printf(pool, "brio-qualify-%s.json", basename(device_path));

	return strcmp(folder, ".") ? pool_printf(pool, "%s/%s", folder, name) : name;
}

int saved_run_write(const char *path, const struct qualification *q, struct error *err)
{
	struct pool pool = { 0 };
	char *temporary = pool_printf(&pool, "%s.XXXXXX", path);
	const int fd = mkostemp(temporary, O_CLOEXEC);
	FILE *out = fd < 0 ? NULL : fdopen(fd, "w");
	int code = out ? 0 : errno;

	if (out) {
		qualification_write(out, q);
		/* The run needs root, and a report of it does not. */
		fchmod(fd, 0644);
		code = fflush(out) || ferror(out) || fsync(fd) ? errno : 0;
		if ((fclose(out) || (!code && rename(temporary, path))) && !code)
			code = errno;
	} else if (fd >= 0) {
		close(fd);
	}
	if (code && fd >= 0)
		unlink(temporary);
	pool_free(&pool);
	return code ? fail_errno(err, code, "cannot save the run in %s", path) : 0;
}

static int read_run(struct pool *pool, const char *path, const struct qualification **q,
		    struct error *err)
{
	struct saved saved;

	if (saved_read_file(pool, path, false, &saved, err))
		return fail_within(err, "%s: ", path);
	*q = saved.qualification;
	return *q ? 0 : fail(err, EINVAL, "%s holds no qualification", path);
}

/* As they would be typed. */
static text_list settings_of(struct pool *pool, const struct qualification *q)
{
	const struct qualify_settings *s = &q->settings;
	text_list tests = { 0 }, words = { 0 };

	for (unsigned id = 0; id < PTS_TESTS; id++)
		if (s->tests & 1U << id)
			*vec_push(pool, &tests) = (char *)pts_tests[id].name;
	*vec_push(pool, &words) = pool_printf(pool, "--class=%s", s->class->name);
	*vec_push(pool, &words) = pool_printf(pool, "--tests=%s", text_join(pool, &tests, ","));
	*vec_push(pool, &words) = pool_printf(pool, "--purge=%s", purge_names[s->purge]);
	*vec_push(pool, &words) =
		pool_printf(pool, "--runtime=%.9gs", (double)s->cell_ns / NS_PER_SEC);
	*vec_push(pool, &words) = pool_printf(pool, "--numjobs=%u", s->threads);
	*vec_push(pool, &words) = pool_printf(pool, "--iodepth=%u", s->depth);
	*vec_push(pool, &words) = pool_printf(pool, "--ioengine=%s", s->engine);
	*vec_push(pool, &words) = pool_printf(pool, "the job options '%s'", s->options);
	*vec_push(pool, &words) =
		pool_printf(pool, "--size=%llu", (unsigned long long)q->device.capacity_bytes);
	*vec_push(pool, &words) =
		pool_printf(pool, "sectors of %s", block_words(pool, q->device.sector_bytes));
	*vec_push(pool, &words) = pool_printf(pool, "the firmware '%s'", q->device.firmware);
	*vec_push(pool, &words) = pool_printf(pool, "the write cache %s", q->device.write_cache);
	return words;
}

int saved_run_resume(struct pool *pool, const char *path, struct qualification *q,
		     struct error *err)
{
	const struct qualification *saved;
	text_list before, now = settings_of(pool, q);

	if (read_run(pool, path, &saved, err))
		return fail_within(err, "--resume: ");
	if (strcmp(saved->device.identity, q->device.identity) != 0)
		return fail(err, EINVAL, "--resume: the run in %s is of another device than %s",
			    path, q->device.path);
	before = settings_of(pool, saved);
	for (size_t i = 0; i < now.count; i++)
		if (strcmp(before.items[i], now.items[i]) != 0)
			return fail(err, EINVAL, "--resume: the run in %s has %s, and this one %s",
				    path, text_printable(pool, before.items[i]), now.items[i]);
	*q = *saved;
	return 0;
}

int saved_run_check_replaceable(struct pool *pool, const char *path, struct error *err)
{
	const struct qualification *saved;
	struct error ignored;

	/* A build that cannot read the file cannot resume from it either. */
	if (access(path, F_OK) || node_parser_check(&ignored))
		return 0;
	if (read_run(pool, path, &saved, err))
		return fail_within(err, "the run would replace a file that is not its own: ");
	if (!*saved->write_cache_to_restore &&
	    (!qualification_next(saved) || !qualification_has_begun(saved)))
		return 0;
	return fail(
		err, EEXIST,
		"%s holds an unfinished run; continue it with --resume, or remove the file to start again",
		path);
}
