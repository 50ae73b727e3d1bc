/* The process that replaces the file of --metrics, and the requests to it. */
#include "cli/metrics_file.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define PATIENCE_MS 5000

/* The textfile collector reads only *.prom, and runs as another user. Returns 0 or an errno. */
static int replace(const char *path, const char *text, size_t bytes, bool is_running)
{
	struct pool pool = { 0 };
	char *temporary =
		pool_printf(&pool, "%.*s.brio-metrics-XXXXXX", (int)(basename(path) - path), path);
	const int fd = mkostemp(temporary, O_CLOEXEC);
	FILE *out = fd < 0 ? NULL : fdopen(fd, "w");
	int code = out ? 0 : errno;

	if (out) {
		fwrite(text, 1, bytes, out);
		metrics_print_running(out, is_running);
		/* A file system that has no modes refuses this, and the file is as it allows. */
		fchmod(fd, 0644);
		code = fflush(out) || ferror(out) ? errno : 0;
		if ((fclose(out) || (!code && rename(temporary, path))) && !code)
			code = errno;
	}
	if (code && fd >= 0)
		unlink(temporary);
	pool_free(&pool);
	return code;
}

/* Requests come on standard input, and the text is standard output. */
static void serve(const char *named)
{
	const char *resolved = realpath(named, NULL), *path = resolved ? resolved : named;
	struct pool pool = { 0 };
	bool is_running = true;
	char *text = pool_strdup(&pool, "");
	size_t bytes = 0;

	while (is_running && read(STDIN_FILENO, &is_running, 1) == 1) {
		struct stat status = { 0 };
		int code;

		fstat(STDOUT_FILENO, &status);
		bytes = (size_t)status.st_size;
		pool_free(&pool);
		text = pool_new(&pool, char, bytes + 1);
		code = pread(STDOUT_FILENO, text, bytes, 0) == status.st_size
			       ? replace(path, text, bytes, is_running)
			       : EIO;
		send(STDIN_FILENO, &code, sizeof(code), 0);
	}
	if (is_running)
		replace(path, text, bytes, false);
	_exit(0);
}

/* It keeps no other descriptor, since their readers wait for every writer to close. */
static void become_writer(const struct metrics_file *file, int socket)
{
	sigset_t all;

	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, NULL);
	prctl(PR_SET_NAME, "brio-metrics");
	dup2(socket, STDIN_FILENO);
	dup2(fileno(file->text), STDOUT_FILENO);
	closefrom(STDERR_FILENO);
	serve(file->path);
}

/* Returns whether the writer is idle. */
static bool await_answer(struct metrics_file *file, int timeout_ms)
{
	struct pollfd answer = { file->socket, POLLIN, 0 };

	if (file->is_busy && poll(&answer, 1, timeout_ms) > 0) {
		if (read(file->socket, &file->code, sizeof(file->code)) != sizeof(file->code))
			file->code = EPIPE;
		file->is_busy = false;
	}
	return !file->is_busy;
}

static void request(struct metrics_file *file, bool is_running)
{
	rewind(file->text);
	metrics_print(file->text, &file->metrics);
	file->is_busy = !fflush(file->text) && !ferror(file->text) &&
			!ftruncate(fileno(file->text), ftello(file->text)) &&
			write(file->socket, &is_running, 1) == 1;
	file->code = file->is_busy ? 0 : errno;
}

static int write_now(struct metrics_file *file, bool is_running, struct error *err)
{
	if (await_answer(file, PATIENCE_MS)) {
		request(file, is_running);
		await_answer(file, PATIENCE_MS);
	}
	if (file->is_busy)
		return fail(err, ETIMEDOUT, "--metrics: writing %s has stalled", file->path);
	return file->code ? fail_errno(err, file->code, "--metrics: cannot write %s", file->path)
			  : 0;
}

static void release(struct metrics_file *file)
{
	if (file->is_busy)
		kill(file->writer, SIGKILL);
	close(file->socket);
	waitpid(file->writer, NULL, file->is_busy || file->code ? WNOHANG : 0);
	fclose(file->text);
	pool_free(&file->metrics.pool);
	file->path = NULL;
}

int metrics_file_open(struct metrics_file *file, const char *path, struct error *err)
{
	const int text_fd = memfd_create("brio-metrics", MFD_CLOEXEC);
	int sockets[2];

	*file = (struct metrics_file){ .path = path };
	if (text_fd < 0 || !(file->text = fdopen(text_fd, "w")) ||
	    socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) ||
	    (file->writer = fork()) < 0) {
		file->path = NULL;
		return fail_errno(err, errno, "--metrics: cannot start the writer of %s", path);
	}
	if (!file->writer)
		become_writer(file, sockets[1]);
	close(sockets[1]);
	file->socket = sockets[0];
	if (!write_now(file, true, err))
		return 0;
	release(file);
	return -1;
}

void metrics_file_update(struct metrics_file *file, const struct run_name *run,
			 const struct progress *progress)
{
	metrics_add(&file->metrics, run, progress);
	if (await_answer(file, 0))
		request(file, true);
}

int metrics_file_close(struct metrics_file *file, struct error *err)
{
	int status;

	if (!file->path)
		return 0;
	status = write_now(file, false, err);
	release(file);
	return status;
}
