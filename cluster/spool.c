/* Keeps a host's logs until they are sent. */
#include "cluster/spool.h"

#include <fcntl.h>
#include <stdlib.h>

#include "result/join.h"

#define PIECE_BYTES (256 * KIB)

struct spooler {
	struct pool *pool;
	spool_list *spools;
	struct table paths; /* by name, since jobs may share a log */
	struct error *err;
};

/* /tmp is often in memory, and a log of each I/O is large. */
static const char *spool_folder(void)
{
	const char *folder = getenv("TMPDIR");

	return folder && *folder ? folder : "/var/tmp";
}

static int divert(struct spooler *s, const char **log, bool appends)
{
	void **path = *log ? table_place(&s->paths, s->pool, *log) : NULL;

	if (path && !*path) {
		char *temporary = pool_printf(s->pool, "%s/brio-log.XXXXXX", spool_folder());
		const int fd = mkostemp(temporary, O_CLOEXEC);

		if (fd < 0 || unlink(temporary))
			return fail_errno(s->err, errno, "cannot keep the log %s in %s (TMPDIR)",
					  *log, spool_folder());
		*path = pool_printf(s->pool, "/proc/self/fd/%d", fd);
		*vec_push(s->pool, s->spools) = (struct spool){ *log, *path, fd, appends };
	}
	*log = path ? *path : NULL;
	return 0;
}

int spools_open(struct pool *pool, struct plan_set *set, struct run_logs *logs, spool_list *spools,
		struct error *err)
{
	struct spooler s = { pool, spools, .err = err };

	vec_for_each(plan, &set->plans)
		for (unsigned k = 0; k < LOG_KINDS; k++)
			if (divert(&s, &plan->logs.paths[k], plan->logs.appends))
				return -1;
	for_each_ddir(d)
		if (divert(&s, &logs->bandwidth[d], false))
			return -1;
	return divert(&s, &logs->intervals, logs->appends);
}

void spools_close(spool_list *spools)
{
	vec_for_each(spool, spools)
		close(spool->fd);
	spools->count = 0;
}

void spools_put_names(struct json_writer *json, const spool_list *spools)
{
	json_begin_array(json, "logs");
	vec_for_each(spool, spools) {
		json_begin_object(json, NULL);
		put_exact_text(json, "name", spool->name);
		json_put_bool(json, "appends", spool->appends);
		json_end_object(json);
	}
	json_end_array(json);
}

/*
 * Only errors name a spool. The loop runs backwards, since ".../fd/1" is a prefix of ".../fd/10".
 */
void spools_name_in(struct pool *pool, const spool_list *spools, struct result *result)
{
	for (size_t i = spools->count; result_failure(result) && i--;)
		result_rename(pool, result, spools->items[i].path,
			      pool_printf(pool, "%s, which waits in %s", spools->items[i].name,
					  spool_folder()));
}

void spools_send(struct uplink *link, const spool_list *spools, struct error *err)
{
	struct pool pool = { 0 };
	char *piece = pool_new(&pool, char, PIECE_BYTES);

	vec_for_each(spool, spools) {
		ssize_t got = 0;

		while (uplink_drain(link) && (got = read(spool->fd, piece, PIECE_BYTES)) > 0) {
			struct draft draft;
			struct json_writer *json = draft_begin(&draft, "log");

			json_put_uint(json, "index", (size_t)(spool - spools->items));
			put_bytes(json, "data", piece, (size_t)got);
			uplink_send(link, &draft);
		}
		if (got < 0)
			error_format_errno(err, errno, "cannot read the log %s back", spool->name);
	}
	pool_free(&pool);
}
