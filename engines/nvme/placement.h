/* Data placement: which FDP placement identifier or stream each write names. */
#ifndef BRIO_ENGINES_NVME_PLACEMENT_H
#define BRIO_ENGINES_NVME_PLACEMENT_H

#include "ioengine.h"
#include "lib/random.h"
#include "sys/nvme.h"

/* The values are those of a command's DTYPE. */
enum directive {
	DIRECTIVE_NONE,
	DIRECTIVE_STREAMS,
	DIRECTIVE_FDP,
};

enum placement_selection {
	SELECT_IN_TURN,
	SELECT_AT_RANDOM,
	SELECT_BY_SCHEME,
};

struct scheme_range {
	uint64_t start, end;
};

struct placement_options {
	unsigned dataplacement, plid_select;
	const char *plids, *dp_scheme;

	/* From the check. With a scheme, each range has the choice of the same index. */
	VEC(uint16_t) choices;
	VEC(struct scheme_range) scheme;
};

/* Of one job on one namespace. */
struct placement {
	const struct placement_options *options;
	const uint16_t *ids;
	size_t count, next;
	struct rng rng;
};

int placement_check(struct placement_options *options, struct engine_setup *setup,
		    struct error *err);

/* Asks the device whether it has the directive, and for FDP's identifiers. */
int placement_create(struct placement *placement, const struct placement_options *options,
		     struct nvme_namespace device, struct pool *pool, struct error *err);

/* The DSPEC of the next write. */
uint16_t placement_choose(struct placement *placement, uint64_t offset);

#endif
