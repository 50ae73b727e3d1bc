/* Reads the values of --client: hosts, as fio's users or ssh's write them, and files of hosts. */
#include "job/parse/clients.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "job/parse/unicode_hints.h"
#include "lib/text_file.h"

#define FIO_PORT "8765"
#define USER_CHARACTERS HOST_NAME_CHARACTERS "@+"

static bool skip(const char **text, const char *prefix)
{
	const bool has_it = !strncmp(*text, prefix, strlen(prefix));

	*text += has_it ? strlen(prefix) : 0;
	return has_it;
}

/* It goes to ssh as an argument, and from there perhaps into a ProxyCommand. */
static bool is_plain(const char *text, const char *characters)
{
	return *text && *text != '-' && *text != '.' && !text[strspn(text, characters)];
}

static int check_port(const char *port, struct error *err)
{
	if (!is_plain(port, "0123456789"))
		return fail(err, EINVAL,
			    "a comma is followed by a port; give each host a --client of its own");
	if (!strcmp(port, FIO_PORT))
		return fail(
			err, EINVAL,
			"that is the port of fio's server, and brio uses ssh; give the host alone");
	return 0;
}

/* [ip:|ip6:][USER@]HOST[,PORT] */
static int add_host(struct pool *pool, struct clients *clients, const char *text, struct error *err)
{
	struct client client = { .host_group = clients->host_groups.count - 1 };
	const char *comma = strchr(text, ','), *at;

	if (clients->list.count == MOST_HOSTS)
		return fail(err, E2BIG, "a run may have at most %d hosts", MOST_HOSTS);
	if (skip(&text, "sock:"))
		return fail(err, EINVAL,
			    "brio has no server on a socket; name a host that ssh can reach");
	(void)(skip(&text, "ip:") || skip(&text, "ip4:") || skip(&text, "ip6:"));
	client.destination = text_trim(pool_strndup(pool, text, strcspn(text, ",")));
	client.port = comma ? text_trim(pool_strdup(pool, comma + 1)) : NULL;
	at = strrchr(client.destination, '@');
	client.name = at ? at + 1 : client.destination;
	if (client.port && check_port(client.port, err))
		return -1;
	if (!is_plain(client.destination, USER_CHARACTERS) ||
	    !is_plain(client.name, HOST_NAME_CHARACTERS) ||
	    strlen(client.name) > LONGEST_HOST_NAME ||
	    (strchr(client.name, ':') && strchr(client.name, ':') == strrchr(client.name, ':'))) {
		error_format(err, EINVAL, "this is not a host: write HOST, USER@HOST or HOST,PORT");
		return blame_unicode_hint(text, err);
	}
	*vec_push(pool, &clients->list) = client;
	return 0;
}

static int add_host_file(struct pool *pool, struct clients *clients, const char *path,
			 struct error *err)
{
	const size_t known = clients->list.count;
	size_t read_bytes = 0;
	char *text;

	if (text_file_read(pool, "host file", path, &read_bytes, &text, err))
		return -1;
	for (unsigned number = 1; *text; number++) {
		char *line = text_file_next_line(&text);

		line[strcspn(line, "#;")] = '\0';
		line = text_trim(line);
		if (*line && add_host(pool, clients, line, err))
			return fail_within(err, "line %u: %.200s: ", number, line);
	}
	return clients->list.count > known ? 0 : fail(err, EINVAL, "the file names no host");
}

static bool is_host_file(const char *text)
{
	struct stat status;

	return (strchr(text, '/') && !strchr(text, ':')) ||
	       (!stat(text, &status) && S_ISREG(status.st_mode));
}

static void add_operands(struct pool *pool, struct host_group *host_group,
			 const text_list *operands, size_t first, size_t end)
{
	for (size_t i = first; i < end; i++)
		*vec_push(pool, &host_group->operands) = operands->items[i];
}

int clients_list(struct pool *pool, struct clients *clients, const text_list *operands, bool shared,
		 struct error *err)
{
	const struct typed_client *const first = clients->typed.items;
	const size_t common = shared || !first ? operands->count : first->operands_before;
	size_t taken = common;

	add_operands(pool, vec_push(pool, &clients->host_groups), operands, 0, common);
	vec_for_each(typed, &clients->typed) {
		if (typed->operands_before > taken) {
			add_operands(pool,
				     &clients->host_groups.items[clients->host_groups.count - 1],
				     operands, taken, typed->operands_before);
			add_operands(pool, vec_push(pool, &clients->host_groups), operands, 0,
				     common);
			taken = typed->operands_before;
		}
		if ((is_host_file(typed->text) ? add_host_file : add_host)(pool, clients,
									   typed->text, err))
			return fail_within(err, "--client=%.200s: ", typed->text);
	}
	add_operands(pool, &clients->host_groups.items[clients->host_groups.count - 1], operands,
		     taken, operands->count);
	return 0;
}

char *remote_file_add(struct pool *pool, struct clients *clients, const char *path)
{
	void **operand = table_place(&clients->remote_files, pool, path);

	if (!*operand)
		*operand = pool_strdup(pool, path);
	return *operand;
}

bool is_remote_file(const struct clients *clients, const char *operand)
{
	return table_find(&clients->remote_files, operand) == operand;
}

static void add_log_folders(struct pool *pool, struct host_group *host_group,
			    const setting_list *settings)
{
	vec_for_each(setting, settings) {
		const char *path = setting->with_keywords,
			   *slash = path ? strrchr(path, '/') : NULL;
		char *folder;

		if (!slash ||
		    !text_has_word("write_bw_log write_iops_log write_lat_log write_hist_log",
				   setting->row->name))
			continue;
		folder = pool_strndup(pool, path, (size_t)(slash + 1 - path));
		if (table_add(&host_group->known_folders, pool, folder))
			*vec_push(pool, &host_group->log_folders) = folder;
	}
}

void host_group_add_script(struct host_group *host_group, const struct script *script)
{
	vec_for_each(file, &script->files)
		note_add(script->pool, &host_group->files, file->name, file->text);
	add_log_folders(script->pool, host_group, &script->all_globals);
	vec_for_each(section, &script->sections)
		add_log_folders(script->pool, host_group, &section->settings);
}
