/* NUMA nodes, through libnuma. */
#include "sys/numa.h"

#include <errno.h>
#include <numa.h>
#include <numaif.h>
#include <string.h>

/* Takes the place of libnuma's own, which prints to standard error. */
void numa_warn(int num, char *fmt, ...) /* NOLINT(readability-non-const-parameter) */
{
	(void)num;
	(void)fmt;
}

static int parse_nodes(const char *list, struct bitmask *nodes, struct error *err)
{
	struct bitmask *parsed;

	if (numa_available() < 0)
		return fail(err, ENOTSUP, "this kernel has no NUMA support, or forbids its use");
	parsed = numa_parse_nodestring_all(list);
	if (!parsed)
		return fail(err, EINVAL, "'%s' is not a list of this machine's nodes, 0 to %d",
			    list, numa_max_node());
	copy_bitmask_to_bitmask(parsed, nodes);
	if (parsed != numa_no_nodes_ptr)
		numa_bitmask_free(parsed);
	for (unsigned node = 0; node < MOST_NODES; node++) {
		if (!numa_bitmask_isbitset(nodes, node) ||
		    numa_bitmask_isbitset(numa_nodes_ptr, node))
			continue;
		if (strcmp(list, "all") != 0)
			return fail(err, ERANGE, "this machine has no node %u", node);
		numa_bitmask_clearbit(nodes, node);
	}
	return 0;
}

int nodes_find_cpus(const char *list, cpu_set_t *cpus, struct error *err)
{
	struct numa_policy room = { 0 };
	struct bitmask nodes = { MOST_NODES, room.nodes };

	if (parse_nodes(list, &nodes, err))
		return -1;
	for (int cpu = 0; cpu < numa_num_configured_cpus() && cpu < CPU_SETSIZE; cpu++) {
		int node = numa_node_of_cpu(cpu);

		if (node >= 0 && numa_bitmask_isbitset(&nodes, (unsigned)node))
			CPU_SET(cpu, cpus);
	}
	return 0;
}

int nodes_make_policy(enum numa_mode mode, const char *list, struct numa_policy *policy,
		      struct error *err)
{
	struct bitmask nodes = { MOST_NODES, policy->nodes };
	unsigned count;

	*policy = (struct numa_policy){ .mode = mode };
	if (parse_nodes(mode == NODES_INTERLEAVE && !*list ? "all" : list, &nodes, err))
		return -1;
	count = numa_bitmask_weight(&nodes);
	if (mode == NODES_DEFAULT || mode == NODES_LOCAL)
		numa_bitmask_clearall(&nodes);
	else if (mode == NODES_PREFER && count != 1)
		return fail(err, EINVAL, "prefer takes one node, as in prefer:0");
	else if (!count)
		return fail(err, EINVAL,
			    "this mode needs nodes after a colon, such as :0-1 or :all");
	return 0;
}

int nodes_apply_policy(const struct numa_policy *policy, struct error *err)
{
	static const int modes[] = {
		[NODES_DEFAULT] = MPOL_DEFAULT, [NODES_PREFER] = MPOL_PREFERRED,
		[NODES_BIND] = MPOL_BIND,	[NODES_INTERLEAVE] = MPOL_INTERLEAVE,
		[NODES_LOCAL] = MPOL_LOCAL,
	};

	/* The kernel reads one bit fewer than it is told. */
	if (set_mempolicy(modes[policy->mode], policy->nodes, MOST_NODES + 1))
		return fail_errno(err, errno, "cannot take memory from those nodes");
	return 0;
}
