/* Reads the XML of a server's replies. */
#ifndef BRIO_ENGINES_HTTP_XML_H
#define BRIO_ENGINES_HTTP_XML_H

#include "engines/http/buffer.h"

/*
 * Calls back at the end of each element, with its name less any namespace, and its text if it has
 * no children. Returns whether the document is well formed.
 */
bool xml_read(const struct buffer *document,
	      void (*found)(void *context, const char *name, const char *text), void *context);

/* Whether it has such an element. "text" may be NULL, or else gets that of the first. */
bool xml_find(const struct buffer *document, const char *name, struct buffer *text);

#endif
