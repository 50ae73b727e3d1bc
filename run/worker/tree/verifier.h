/*
 * Verify for a tree: a record of what each entry should be, kept up by every operation, and checked
 * against each file that is read and against the whole tree at the end.
 */
#ifndef BRIO_RUN_WORKER_TREE_VERIFIER_H
#define BRIO_RUN_WORKER_TREE_VERIFIER_H

#include "run/worker/tree/calls.h"

/* After the first scan, which it checks against the saved state. */
int tree_verifier_create(struct worker *w, struct error *err);

/* These three are for layout, and are called without verify too. */

/* Whether the entries of this population must be made anew, since nothing says what they hold. */
bool tree_verifier_restarts(const struct worker *w, unsigned population);
/* Making an entry that should be there already would hide its loss. */
bool tree_verifier_may_make(const struct worker *w, unsigned population, uint64_t slot);
/* The tree is about to change, so its saved state no longer holds. */
void tree_verifier_note_change(struct worker *w);

void tree_verifier_prepare(struct worker *w, struct tree_call *call, const struct op *op);
void tree_verifier_complete(struct worker *w, struct tree_call *call, const struct op *op,
			    bool succeeded);

/* Reads the tree from its storage, unmeasured. Only a signal stops it. Bad files fail the job. */
void tree_verifier_check_all(struct worker *w);
void tree_verifier_save(struct worker *w);

#endif
