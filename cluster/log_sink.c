/*
 * Writes the logs that hosts send. A host proposes each path. The path must end in ".log.HOST", and
 * lie in the current folder or in one that the controller's command or job files name.
 */
#include <fcntl.h>

#include "cluster/controller.h"
#include "sys/append.h"

static bool is_named_folder(const struct hosts *hosts, const struct host *host, const char *path,
			    size_t length)
{
	const struct expansion expansion = { .host = { host->name, rank_of(hosts, host),
						       (unsigned)hosts->count } };

	vec_for_each(named, &host->host_group->log_folders) {
		const char *folder = expand_keywords(hosts->pool, &expansion, *named, false);

		if (strlen(folder) == length && !strncmp(folder, path, length))
			return true;
	}
	return false;
}

static bool has_end(const char *text, const char *end)
{
	return strlen(text) >= strlen(end) && !strcmp(text + strlen(text) - strlen(end), end);
}

/* Where the log goes, or NULL if the host may not write to this path. */
static const char *allowed_path(const struct hosts *hosts, const struct host *host,
				const char *path)
{
	const char *intervals = hosts->command->intervals, *name = basename(path);
	struct pool *pool = hosts->pool;

	if (intervals && !strcmp(path, pool_printf(pool, "%s.%s", intervals, host->name)))
		return path;
	if (!has_end(name, pool_printf(pool, ".log.%s", host->name)) &&
	    !has_end(name, pool_printf(pool, ".log.fz.%s", host->name)))
		return NULL;
	return is_named_folder(hosts, host, path, (size_t)(name - path)) ? path : name;
}

static int append_to(const char *path, int flags, const char *data, size_t bytes, struct error *err)
{
	const int fd = open(path, O_WRONLY | O_APPEND | O_NONBLOCK | O_CLOEXEC | flags, 0666);
	int code = fd < 0 ? errno : append_records(fd, data, bytes, false);

	if (fd >= 0 && close(fd) && !code)
		code = errno;
	return code ? fail_errno(err, code, "cannot write the log %s", path) : 0;
}

int log_sink_open(struct hosts *hosts, struct host *host, struct reader *r, const struct node *logs,
		  struct error *err)
{
	host->logs.count = host->replaced_logs.count = 0;
	for_each_node(log, logs) {
		const char *name = as_exact_text(r, member(log, "name"));
		const char *path = allowed_path(hosts, host, name);

		if (!path)
			return fail(err, EPROTO, "it may not write a log named %s", name);
		if (paths_coincide(path, hosts->command->output))
			return fail(err, EINVAL, "%s is named for two outputs", path);
		if (append_to(path, O_CREAT, "", 0, err))
			return -1;
		*vec_push(hosts->pool, &host->logs) = (char *)path;
		if (!get_bool(r, log, "appends"))
			*vec_push(hosts->pool, &host->replaced_logs) = (char *)path;
	}
	return 0;
}

int log_sink_empty(const struct hosts *hosts, struct error *err)
{
	vec_for_each(host, hosts)
		vec_for_each(path, &host->replaced_logs)
			if (append_to(*path, O_TRUNC, "", 0, err))
				return -1;
	return 0;
}

int log_sink_write(const struct host *host, struct reader *r, const struct node *message,
		   struct error *err)
{
	const uint64_t index = get_count(r, message, "index");
	size_t bytes;
	const char *data = as_bytes(r, member(message, "data"), &bytes);

	if (index >= host->logs.count)
		reject(r, "it has no log of that number");
	return r->failed ? 0 : append_to(host->logs.items[index], 0, data, bytes, err);
}
