/* Takes in an engine that someone else built, of which brio can assume nothing. */
#ifndef BRIO_ENGINES_EXTERNAL_H
#define BRIO_ENGINES_EXTERNAL_H

#include "ioengine.h"

/*
 * Checks the engine, and registers a copy in which each target operation that it left out fails.
 * Returns that copy, the same one each time, or NULL.
 */
const struct ioengine *external_register(const struct ioengine *engine, struct error *err);

#endif
