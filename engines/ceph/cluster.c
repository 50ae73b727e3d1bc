/* Connects to a Ceph cluster and opens the job's pool. */
#include "engines/ceph/cluster.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* Ceph's clients wait for a lost OSD or monitor without end, and report nothing. */
#define DEFAULT_TIMEOUT_NS (30 * NS_PER_SEC)
#define CLIENT "client."

static rados_t cluster;
rados_ioctx_t ceph_pool;

int ceph_check(const struct ceph_config *config, struct engine_setup *setup, struct error *err)
{
	setup->traits.timeout_ns = DEFAULT_TIMEOUT_NS;
	setup->traits.place = config->pool;
	setup->traits.polls = config->busy_poll;
	return config->pool ? 0 : fail(err, EINVAL, "this needs pool=, such as pool=rbd");
}

/* As in fio, a name with a dot is TYPE.ID if the cluster is named too. */
static const char *entity_of(const struct ceph_config *config, struct pool *pool)
{
	const char *name = config->client ?: "admin";

	if (!strncmp(name, CLIENT, strlen(CLIENT)) || (config->cluster && strchr(name, '.')))
		return name;
	return pool_printf(pool, CLIENT "%s", name);
}

static int configure(const struct ceph_config *config, const char *const *turned_off,
		     struct error *err)
{
	const char *path = config->conf ?: getenv("CEPH_CONF");
	int status = rados_conf_read_file(cluster, config->conf);

	/* CEPH_ARGS may name the monitors, so the default file may be missing. */
	if (status && (path || status != -ENOENT))
		return fail_errno(err, -status, "cannot read Ceph's configuration%s%s",
				  path ? " in " : "", path ?: "");
	status = rados_conf_parse_env(cluster, NULL);
	if (status)
		return fail_errno(err, -status, "cannot use CEPH_ARGS");
	for (const char *const *name = turned_off; *name; name++) {
		status = rados_conf_set(cluster, *name, "false");
		if (status)
			return fail_errno(err, -status, "cannot turn %s off", *name);
	}
	return 0;
}

static int open_pool(const struct ceph_config *config, const char *entity, struct error *err)
{
	int status = rados_connect(cluster);

	if (status == -ENOENT)
		return fail(
			err, ENOENT,
			"cannot connect to Ceph as %s: no monitor or no key was found; name the cluster's ceph.conf with conf=",
			entity);
	if (status)
		return fail_errno(err, -status, "cannot connect to Ceph as %s", entity);
	status = rados_ioctx_create(cluster, config->pool, &ceph_pool);
	if (status == -ENOENT)
		return fail(err, ENOENT, "the Ceph cluster has no pool named %s", config->pool);
	return status ? fail_errno(err, -status, "cannot open the pool %s", config->pool) : 0;
}

int ceph_connect(const struct ceph_config *config, const char *const *turned_off, struct error *err)
{
	struct pool scratch = { 0 };
	const char *entity = entity_of(config, &scratch);
	int status = rados_create2(&cluster, config->cluster, entity, 0);

	if (status) {
		status = fail_errno(err, -status, "clientname=%s", entity);
	} else if (configure(config, turned_off, err) || open_pool(config, entity, err)) {
		rados_shutdown(cluster);
		status = -1;
	}
	pool_free(&scratch);
	return status;
}

void ceph_disconnect(void)
{
	rados_ioctx_destroy(ceph_pool);
	rados_shutdown(cluster);
}

const char *ceph_explain(const void *config, int code)
{
	(void)config;
	switch (code) {
	case EMSGSIZE:
		return "a write must fit in the cluster's osd_max_write_size, by default 90 MiB";
	case EOPNOTSUPP:
		return "an erasure-coded pool needs allow_ec_overwrites";
	case ESHUTDOWN:
		return "the cluster has blocklisted this client";
	default:
		return NULL;
	}
}

uint64_t ceph_identity(const char *kind, const char *name)
{
	char fsid[64] = "", whole[PATH_MAX + 128];

	rados_cluster_fsid(cluster, fsid, sizeof(fsid));
	snprintf(whole, sizeof(whole), "%s/%lld/%s/%s", fsid,
		 (long long)rados_ioctx_get_id(ceph_pool), kind, name);
	return text_hash(whole);
}
