/*
 * Engines that are shared objects. brio holds a stand-in for each of its own, with the name and the
 * options, so that it links none of their libraries.
 */
#ifndef BRIO_ENGINES_LOADER_H
#define BRIO_ENGINES_LOADER_H

#include "engines/registry.h"

/* Whether an ioengine= names a shared object: "external:PATH", a path, or NAME.so. */
bool ioengine_is_external(const char *name);

/* The engine that an ioengine= names, ready for use. Returns NULL on failure. */
const struct ioengine *ioengine_load(const char *name, struct error *err);

/* False for a stand-in whose shared object is missing. */
bool ioengine_is_installed(const struct ioengine *engine);

#endif
