/*
 * brio as the controller of hosts that all repeat what one agent said.
 * Usage: controller HOSTS TRANSCRIPT ARGUMENT...
 */
#include <errno.h>

#include "cli/subcommands.h"
#include "t/unit/replay.h"

static int control(struct pool *pool, int argc, char **argv, struct error *err)
{
	const char *transcript = argc > 3 ? text_of_file(pool, argv[2]) : NULL;
	const size_t hosts = transcript ? strtoul(argv[1], NULL, 10) : 0;
	struct command command;

	if (!hosts)
		return fail(err, EINVAL, "usage: controller HOSTS TRANSCRIPT ARGUMENT...");
	if (command_parse(pool, NULL, argc - 2, argv + 2, &command, err))
		return -1;
	command.clients.is_launched = true;
	if (command_resolve(&command, err))
		return -1;
	return mode_benchmark(pool, &command, &replay_new(pool, hosts, transcript)->transport, err);
}

int main(int argc, char **argv)
{
	struct pool pool = { 0 };
	struct error err;
	const int status = control(&pool, argc, argv, &err);

	if (status < 0)
		fprintf(stderr, "controller: %s\n", err.text);
	pool_free(&pool);
	return status != 0;
}
