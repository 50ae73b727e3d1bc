/* What `brio qualify` measured. It is both the saved progress and the result. */
#ifndef BRIO_RESULT_QUALIFICATION_H
#define BRIO_RESULT_QUALIFICATION_H

#include "result/pts.h"
#include "result/reader.h"

/* Rises when a key under brio.qualification changes its meaning or goes away. */
#define QUALIFICATION_VERSION 1

enum purge_method {
	PURGE_UNSET,
	PURGE_FORMAT,
	PURGE_DISCARD,
	PURGE_NONE,
};

extern const char *const purge_names[PURGE_NONE + 1];

/* A run continues only with the same settings. */
struct qualify_settings {
	const struct pts_class *class;
	unsigned tests; /* a bit for each enum pts_test_id */
	enum purge_method purge;
	uint64_t cell_ns;
	unsigned threads, depth;
	const char *engine;
	const char *options; /* the other job options, as typed */
};

struct qualified_device {
	const char *path;
	const char *identity;		       /* the same after a reboot, and under another name */
	const char *model, *serial, *firmware; /* "" if unknown */
	const char *write_cache;	       /* during the tests: "on", "off" or "unknown" */
	uint64_t capacity_bytes;	       /* or as much of it as --size allows */
	uint64_t sector_bytes;
};

struct qualification {
	struct qualify_settings settings;
	struct qualified_device device;
	uint64_t start_epoch_ms;
	const char *release; /* of the brio that began it */
	/* "on" or "off" while the device's own setting is still to be put back; otherwise "". */
	const char *write_cache_to_restore;
	text_list departures;
	finding_list findings; /* the first of each id */
	struct facts host;
	struct drive_result health; /* only its facts, which are empty unless it is NVMe */
	pts_cycle_list cycles;
};

/* The cycle to go on with, or NULL if all have ended. */
static inline struct pts_cycle *qualification_next(const struct qualification *q)
{
	vec_for_each(cycle, &q->cycles)
		if (pts_ending(cycle) == PTS_UNFINISHED)
			return cycle;
	return NULL;
}

static inline bool qualification_has_begun(const struct qualification *q)
{
	return q->cycles.items->is_preconditioned || q->cycles.items->rounds.count;
}

/* Makes its cycles, with no rounds, from its settings and its device. */
void qualification_add_cycles(struct pool *pool, struct qualification *q);

/* A whole JSON report, with only brio.qualification in it. */
void qualification_write(FILE *out, const struct qualification *q);
const struct qualification *qualification_read(struct reader *r, const struct node *brio);

#endif
