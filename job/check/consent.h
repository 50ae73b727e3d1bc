/* Consent to overwrite a signature: from the environment, or from a person at the terminal. */
#ifndef BRIO_JOB_CHECK_CONSENT_H
#define BRIO_JOB_CHECK_CONSENT_H

#include "job/parse/expansion.h"
#include "lib/text.h"
#include "options.h"

/* What BRIO_OVERWRITE_SIGNATURE says in place of overwrite_signature=ask. */
int consent_from_environment(struct pool *pool, struct expansion *expansion,
			     enum signature_policy *answer, struct error *err);

/*
 * Puts the guard's questions to the person. Fails at the first no, or if there is nobody to ask.
 * A dry run asks nothing, and fails only for the second reason.
 */
int consent_ask(const text_list *questions, bool is_dry_run, struct error *err);

#endif
