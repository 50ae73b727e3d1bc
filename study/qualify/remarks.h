/* What a qualification keeps of each run besides its figures. */
#ifndef BRIO_STUDY_QUALIFY_REMARKS_H
#define BRIO_STUDY_QUALIFY_REMARKS_H

#include "result/qualification.h"

/* Copies the host's facts, new findings and the drive's health. "where" names the cycle. */
void qualify_keep_remarks(struct pool *pool, struct qualification *q, const struct result *result,
			  const char *where);

#endif
