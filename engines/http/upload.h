/* Writes a whole object: with one PUT or, for a large one on S3, in parts side by side. */
#ifndef BRIO_ENGINES_HTTP_UPLOAD_H
#define BRIO_ENGINES_HTTP_UPLOAD_H

#include "engines/http/queue.h"

/* The operation has its path. A multipart upload that fails or is stopped is aborted. */
void upload_start(struct operation *operation);

#endif
