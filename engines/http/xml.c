/* A flat view of a document, through expat. */
#include "engines/http/xml.h"

#include <expat.h>
#include <string.h>

struct reader {
	void (*found)(void *context, const char *name, const char *text);
	void *context;
	struct buffer text;
};

static void begin_element(void *reader, const char *name, const char **attributes)
{
	(void)name;
	(void)attributes;
	buffer_clear(&((struct reader *)reader)->text);
}

static void add_text(void *reader, const char *text, int length)
{
	buffer_add_bytes(&((struct reader *)reader)->text, text, (size_t)length);
}

static void end_element(void *reader, const char *name)
{
	struct reader *r = reader;
	const char *colon = strrchr(name, ':');

	r->found(r->context, colon ? colon + 1 : name, r->text.text);
	buffer_clear(&r->text);
}

bool xml_read(const struct buffer *document,
	      void (*found)(void *context, const char *name, const char *text), void *context)
{
	/* A server sends spaces while it completes an upload. */
	const size_t spaces = strspn(document->text, " \r\n");
	XML_Parser parser = allocated(XML_ParserCreate(NULL));
	struct reader reader = { found, context, { 0 } };
	bool is_sound;

	XML_SetUserData(parser, &reader);
	XML_SetElementHandler(parser, begin_element, end_element);
	XML_SetCharacterDataHandler(parser, add_text);
	is_sound = XML_Parse(parser, document->text + spaces, (int)(document->length - spaces),
			     true) == XML_STATUS_OK;
	XML_ParserFree(parser);
	buffer_free(&reader.text);
	return is_sound;
}

struct search {
	const char *name;
	struct buffer *text;
	bool is_found;
};

static void match(void *search, const char *name, const char *text)
{
	struct search *s = search;

	if (s->is_found || strcmp(name, s->name) != 0)
		return;
	s->is_found = true;
	if (s->text) {
		buffer_clear(s->text);
		buffer_add(s->text, text);
	}
}

bool xml_find(const struct buffer *document, const char *name, struct buffer *text)
{
	struct search search = { name, text, false };

	xml_read(document, match, &search);
	return search.is_found;
}
