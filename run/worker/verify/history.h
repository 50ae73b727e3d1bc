/* The jobs whose writes may be in a job's range, and how far each of them came. */
#ifndef BRIO_RUN_WORKER_VERIFY_HISTORY_H
#define BRIO_RUN_WORKER_VERIFY_HISTORY_H

#include "job/writers.h"
#include "run/worker/loop.h"
#include "workload/write_stream.h"

#define NO_FILE UINT32_MAX

struct writer {
	const struct plan *plan;
	const struct verify_state *state;
	const _Atomic uint64_t *issued_writes; /* NULL unless it runs beside this job */
	uint32_t *own_files; /* this job's index of each file, or NO_FILE; NULL for itself */
	bool may_follow;     /* the writer whose blocks are being checked */
	bool overwrites;     /* its own blocks, or another writer's */
	struct write_stream *first, *search; /* made when they are needed */
};

typedef VEC(struct known_stream) known_stream_list;

struct history {
	struct writer own;
	VEC(struct writer) others; /* those that a reader checks; else those that may follow */
	access_list earlier;	   /* the writers before this job that are not among those */
	uint8_t *relations;	   /* for struct expectation, as are the streams */
	known_stream_list known_streams;
	bool has_others;	  /* a job that writes lists them only when it meets a tear */
	bool has_tears;		  /* a cell may be a mix of writes */
	bool races;		  /* and may change while it is read */
	bool has_unknown_writers; /* see job/remote_jobs.h */
	bool has_known_tears;	  /* even if there are none of those */
};

void history_init(struct worker *w);
void history_list_others(struct worker *w);

/* NULL if the job is none of the others. */
struct writer *history_find(const struct history *history, const struct plan *plan);

static inline uint32_t writer_own_file(const struct writer *writer, uint32_t file)
{
	return writer->own_files ? writer->own_files[file] : file;
}

/* Those that must be there; NEVER for all that the job would make. */
uint64_t writer_sure_writes(const struct writer *writer);

/* The writer's stream from its start. It lasts until the writer's state changes. */
const struct write_stream *writer_stream(struct worker *w, struct writer *writer);

/* What holds for each write of this writer. No judgement for another may be under way. */
struct expectation history_expect(struct worker *w, const struct writer *writer);

#endif
