/* Probes and reads a target, through a helper process if it lies behind a server. */
#include "job/probe.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "lib/clock.h"

/* For the helper to close its connection in good order. */
#define PARTING_NS NS_PER_SEC

/* In memory that the helper shares. A byte on the socket hands it over. */
struct exchange {
	char path[PATH_MAX];
	struct region range;				      /* empty for a probe */
	int (*call)(const void *argument, struct error *err); /* in place of either */
	const void *argument;
	int status;
	struct target target;
	struct error err;
	char data[LONGEST_PEEK];
};

static bool is_connected;
static struct {
	pid_t pid; /* 0 if there is none */
	int socket;
	const void *config;
	struct exchange *exchange;
} helper;

int plan_connect(const struct plan *plan, struct error *err)
{
	if (!engine_is_remote(plan->engine))
		return 0;
	is_connected = !engine_target(plan->engine)->connect(plan->engine_config, err);
	return is_connected ? 0 : -1;
}

void plan_disconnect(const struct plan *plan)
{
	if (!engine_is_remote(plan->engine) || !is_connected)
		return;
	if (engine_target(plan->engine)->disconnect)
		engine_target(plan->engine)->disconnect();
	is_connected = false;
}

static bool plan_is_connected(const struct plan *plan)
{
	return !engine_is_remote(plan->engine) || is_connected;
}

int plan_open(const struct plan *plan, const char *path, int flags, struct error *err)
{
	return engine_target(plan->engine)
		->open(plan->engine_config, path,
		       &(struct open_request){ flags, .inherited_fd = -1 }, err);
}

int plan_read(const struct plan *plan, int handle, void *buffer, struct region range,
	      struct error *err)
{
	struct io_u io_u = { .op = { range.start, range.bytes, .kind = OP_READ },
			     .buf = buffer,
			     .fd = handle };

	while (io_u.op.bytes) {
		const int64_t got = engine_target(plan->engine)->execute(NULL, &io_u);

		if (got <= 0) {
			error_format_errno(err, got ? (int)-got : ENODATA, "a read failed");
			error_add_cause(err, io_u.cause);
			return -1;
		}
		io_u.buf = (char *)io_u.buf + got;
		io_u.op.offset += (uint64_t)got;
		io_u.op.bytes -= (uint64_t)got;
	}
	return 0;
}

static int probe_here(const struct plan *plan, const char *path, struct target *target,
		      struct error *err)
{
	return engine_target(plan->engine)->probe(plan->engine_config, path, target, err);
}

static int peek_here(const struct plan *plan, const char *path, void *buffer, struct region range,
		     struct error *err)
{
	const int handle = plan_open(plan, path, O_RDONLY | O_NONBLOCK, err);
	int status;

	if (handle < 0)
		return -1;
	status = plan_read(plan, handle, buffer, range, err);
	engine_target(plan->engine)->close(handle);
	return status ? fail_within(err, "%s: ", path) : 0;
}

static _Noreturn void serve(const struct plan *plan, struct exchange *x, int socket)
{
	char byte;

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	while (read(socket, &byte, 1) == 1) {
		x->status = is_connected ? 0 : plan_connect(plan, &x->err);
		if (!x->status && x->call)
			x->status = x->call(x->argument, &x->err);
		else if (!x->status)
			x->status = x->range.bytes
					    ? peek_here(plan, x->path, x->data, x->range, &x->err)
					    : probe_here(plan, x->path, &x->target, &x->err);
		if (write(socket, &byte, 1) != 1)
			break;
	}
	plan_disconnect(plan);
	_exit(0);
}

static int start_helper(const struct plan *plan, struct error *err)
{
	struct exchange *x = mmap(NULL, sizeof(*x), PROT_READ | PROT_WRITE,
				  MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	int ends[2] = { -1, -1 };
	const pid_t pid =
		x == MAP_FAILED || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends)
			? -1
			: fork();

	if (!pid) {
		close(ends[0]);
		serve(plan, x, ends[1]);
	}
	if (pid < 0)
		error_format_errno(err, errno, "cannot start a process to probe with");
	if (ends[1] >= 0)
		close(ends[1]);
	if (pid < 0 && ends[0] >= 0)
		close(ends[0]);
	if (pid < 0 && x != MAP_FAILED)
		munmap(x, sizeof(*x));
	if (pid < 0)
		return -1;
	helper.pid = pid;
	helper.socket = ends[0];
	helper.config = plan->engine_config;
	helper.exchange = x;
	return 0;
}

static bool helper_speaks_within(uint64_t limit_ns)
{
	const struct timespec limit = to_timespec(limit_ns);

	return TEMP_FAILURE_RETRY(
		       ppoll(&(struct pollfd){ helper.socket, POLLIN, 0 }, 1, &limit, NULL)) > 0;
}

/* Returns 0 or an errno. A limit of 0 is none. After a run, signals are blocked, so it looks for
 * them. */
static int await_answer(uint64_t limit_ns)
{
	sigset_t pending;

	for (uint64_t left_ns = limit_ns ?: NEVER; left_ns;
	     left_ns = sub_saturating(left_ns, NS_PER_SEC)) {
		if (helper_speaks_within(min_u64(left_ns, NS_PER_SEC)))
			return 0;
		if (!sigpending(&pending) &&
		    (sigismember(&pending, SIGINT) || sigismember(&pending, SIGTERM)))
			return EINTR;
	}
	return ETIMEDOUT;
}

void probes_end(void)
{
	if (!helper.pid)
		return;
	shutdown(helper.socket, SHUT_WR);
	helper_speaks_within(PARTING_NS);
	kill(helper.pid, SIGKILL);
	waitpid(helper.pid, NULL, 0);
	close(helper.socket);
	munmap(helper.exchange, sizeof(*helper.exchange));
	helper.pid = 0;
}

/* Returns NULL on failure. */
static const struct exchange *ask_helper(const struct plan *plan, const char *path,
					 struct region range, struct error *err)
{
	char byte = 0;
	uint64_t limit_ns;
	int code;

	if (helper.config != plan->engine_config)
		probes_end();
	if (!helper.pid && start_helper(plan, err))
		return NULL;
	snprintf(helper.exchange->path, PATH_MAX, "%s", path);
	helper.exchange->range = range;
	limit_ns = mul_div(plan->control.io_timeout_ns,
			   helper.exchange->call ? plan->workload.file_count : 1, 1);
	code = write(helper.socket, &byte, 1) == 1 ? await_answer(limit_ns) : 0;
	if (code == EINTR)
		error_format(err, EINTR, "%s: interrupted before the server answered", path);
	else if (code)
		error_format(err, ETIMEDOUT,
			     "%s: the server has not answered after %.1f s (io_timeout)", path,
			     (double)limit_ns / (double)NS_PER_SEC);
	else if (read(helper.socket, &byte, 1) != 1)
		error_format(err, ECHILD, "%s: ioengine=%s crashed while it probed this", path,
			     plan->engine->name);
	else if (helper.exchange->status)
		*err = helper.exchange->err;
	else
		return helper.exchange;
	probes_end();
	return NULL;
}

int plan_probe(const struct plan *plan, const char *path, struct target *target, struct error *err)
{
	const struct exchange *answer;

	if (plan_is_connected(plan))
		return probe_here(plan, path, target, err);
	answer = ask_helper(plan, path, (struct region){ 0 }, err);
	if (answer)
		*target = answer->target;
	return answer ? 0 : -1;
}

int plan_peek(const struct plan *plan, const char *path, void *buffer, struct region range,
	      struct error *err)
{
	const struct exchange *answer;

	if (plan_is_connected(plan))
		return peek_here(plan, path, buffer, range, err);
	answer = ask_helper(plan, path, range, err);
	if (answer)
		memcpy(buffer, answer->data, range.bytes);
	return answer ? 0 : -1;
}

int plan_call_connected(const struct plan *plan,
			int (*call)(const void *argument, struct error *err), const void *argument,
			struct error *err)
{
	bool succeeded;

	if (plan_is_connected(plan))
		return call(argument, err);
	/* A helper has only the memory that there was when it started. */
	probes_end();
	if (start_helper(plan, err))
		return -1;
	helper.exchange->call = call;
	helper.exchange->argument = argument;
	succeeded = ask_helper(plan, plan->files->path, (struct region){ 0 }, err);
	probes_end();
	return succeeded ? 0 : -1;
}
