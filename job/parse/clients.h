/* The hosts of --client, and which job files each one gets. */
#ifndef BRIO_JOB_PARSE_CLIENTS_H
#define BRIO_JOB_PARSE_CLIENTS_H

#include "job/parse/script.h"

#define MOST_HOSTS 16384
#define LONGEST_HOST_NAME 100
#define SHORTEST_HOST_TIMEOUT_NS NS_PER_SEC
#define HOST_NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-:%"

/* Hosts that run the same job files. */
struct host_group {
	text_list operands;
	struct notes files; /* those that the controller has read for them, with their includes */
	text_list log_folders; /* where these jobs' logs go, each with its slash and keywords */
	struct table known_folders; /* the same, as a set */
};

struct client {
	const char *destination; /* for ssh, with any user */
	const char *port;	 /* NULL for that of ssh's configuration */
	const char *name;
	size_t host_group;
};

struct typed_client {
	const char *text;
	size_t operands_before;
};

struct clients {
	VEC(struct typed_client) typed;
	struct table remote_files; /* from a path to the operand that --remote-config made of it */
	text_list forwarded;	   /* the words of the command line that hosts get too */
	bool is_launched;	   /* an MPI launcher has chosen the hosts */

	VEC(struct client) list; /* empty under a launcher */
	VEC(struct host_group) host_groups;
};

static inline bool has_hosts(const struct clients *clients)
{
	return clients->typed.count || clients->is_launched;
}

/*
 * Lists the hosts and their host groups. A job file is for the hosts named since the job file
 * before it; one that comes before any host is for all, as is every operand if "shared".
 */
int clients_list(struct pool *pool, struct clients *clients, const text_list *operands, bool shared,
		 struct error *err);

/* Gives the operand. The same path as an ordinary operand is still a file of the controller. */
char *remote_file_add(struct pool *pool, struct clients *clients, const char *path);
bool is_remote_file(const struct clients *clients, const char *operand);

/* Keeps what the host group's hosts need of a script that was read for them. */
void host_group_add_script(struct host_group *host_group, const struct script *script);

#endif
