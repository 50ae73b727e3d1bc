/* Stands in for jansson.c in a build without that library. */
#include <errno.h>

#include "result/node.h"

#if !HAVE_JANSSON
int node_parser_check(struct error *err)
{
	return fail(
		err, ENOTSUP,
		"this brio was built without Jansson, which reads saved results and other hosts' "
		"messages: install libjansson-dev (apt) or jansson-devel (dnf), and build it again");
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the real one moves it */
int node_parse(struct pool *pool, const char *text, size_t bytes, size_t *offset, struct node *node,
	       struct error *err)
{
	(void)pool, (void)text, (void)bytes, (void)offset, (void)node;
	return node_parser_check(err);
}
#endif
