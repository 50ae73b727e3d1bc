/* Reads the options of data placement, finds a namespace's identifiers, and chooses among them. */
#include "engines/nvme/placement.h"

#include <errno.h>

#include "lib/quantity.h"
#include "lib/text_file.h"

#define MOST_CHOICES 65536
/* Each write searches the scheme from its first line. */
#define MOST_SCHEME_LINES 1024

#define ADMIN_DIRECTIVE_RECEIVE 0x1a
#define IO_MANAGEMENT_RECEIVE 0x12
#define HANDLE_STATUS_HEADER_BYTES 16
#define HANDLE_STATUS_BYTES 32

static int read_choice(const struct placement_options *o, const char *text, uint64_t *value,
		       struct error *err)
{
	const unsigned least = o->dataplacement == DIRECTIVE_STREAMS;

	if (parse_size(text, 1024, value, err))
		return -1;
	return *value < least || *value > UINT16_MAX
		       ? fail(err, ERANGE, "%s is not from %u to %u", text, least, UINT16_MAX)
		       : 0;
}

static int read_list(struct placement_options *o, struct pool *pool, struct error *err)
{
	const text_list items = text_split(pool, o->plids, ",");

	vec_for_each(item, &items) {
		const text_list ends = text_split(pool, *item, "-");
		uint64_t first, last;

		if (ends.count > 2 || read_choice(o, ends.items[0], &first, err) ||
		    read_choice(o, ends.items[ends.count - 1], &last, err) || first > last)
			return fail(err, EINVAL,
				    "'%s' is not a number from %d to %u, or a range such as 2-4",
				    *item, o->dataplacement == DIRECTIVE_STREAMS, UINT16_MAX);
		if (o->choices.count + last - first >= MOST_CHOICES)
			return fail(err, E2BIG, "the list may name at most %d", MOST_CHOICES);
		while (first <= last)
			*vec_push(pool, &o->choices) = (uint16_t)first++;
	}
	return 0;
}

static int read_scheme_line(struct placement_options *o, struct pool *pool, const char *line,
			    struct error *err)
{
	const text_list fields = text_split(pool, line, ",");
	struct scheme_range range;
	uint64_t choice;

	if (fields.count != 3)
		return fail(err, EINVAL, "write a start, an end and an index, such as 0, 1g, 2");
	if (parse_size(fields.items[0], 1024, &range.start, err) ||
	    parse_size(fields.items[1], 1024, &range.end, err) ||
	    read_choice(o, fields.items[2], &choice, err))
		return -1;
	if (range.start >= range.end)
		return fail(err, EINVAL, "the end must lie after the start");
	if (o->scheme.count == MOST_SCHEME_LINES)
		return fail(err, E2BIG, "a scheme may have at most %d lines", MOST_SCHEME_LINES);
	*vec_push(pool, &o->scheme) = range;
	*vec_push(pool, &o->choices) = (uint16_t)choice;
	return 0;
}

static int read_scheme(struct placement_options *o, struct pool *pool, struct error *err)
{
	size_t read_bytes = 0;
	char *text;

	if (text_file_read(pool, "scheme", o->dp_scheme, &read_bytes, &text, err))
		return -1;
	for (unsigned number = 1; *text; number++) {
		const char *line = text_trim(text_file_next_line(&text));

		if (*line && *line != '#' && read_scheme_line(o, pool, line, err))
			return fail_within(err, "line %u: ", number);
	}
	return o->scheme.count ? 0 : fail(err, EINVAL, "the scheme is empty");
}

int placement_check(struct placement_options *o, struct engine_setup *setup, struct error *err)
{
	const bool has_scheme = o->plid_select == SELECT_BY_SCHEME;

	setup->blamed_option = o->dp_scheme ? "dp_scheme" : o->plids ? "plids" : "plid_select";
	if (!o->dataplacement)
		return o->dp_scheme || o->plids || o->plid_select
			       ? fail(err, EINVAL, "this needs dataplacement=fdp or streams")
			       : 0;
	if (has_scheme != !!o->dp_scheme)
		return fail(err, EINVAL, "plid_select=scheme and dp_scheme need each other");
	if (has_scheme)
		return read_scheme(o, setup->pool, err);
	if (o->plids)
		return read_list(o, setup->pool, err);
	setup->blamed_option = "dataplacement";
	return o->dataplacement == DIRECTIVE_STREAMS
		       ? fail(err, EINVAL, "name the streams with plids, such as plids=1-4")
		       : 0;
}

/* A controller may ignore a directive that is off. Only root may ask, so others go on unasked. */
static int check_streams(struct nvme_namespace device, struct error *err)
{
	enum {
		ENABLED = 32,
		RETURN_PARAMETERS = 1
	};
	uint8_t directives[NVME_IDENTIFY_BYTES] = { 0 };
	const int outcome = nvme_admin(
		device.fd, &(struct nvme_passthru_cmd){ .opcode = ADMIN_DIRECTIVE_RECEIVE,
							.nsid = device.id,
							.addr = (uintptr_t)directives,
							.data_len = sizeof(directives),
							.cdw10 = sizeof(directives) / 4 - 1,
							.cdw11 = RETURN_PARAMETERS });

	if (outcome == -EACCES || directives[ENABLED] >> DIRECTIVE_STREAMS & 1)
		return 0;
	return fail(err, ENOTSUP, "dataplacement=streams: %s",
		    directives[0] >> DIRECTIVE_STREAMS & 1
			    ? "streams are off; enable them with nvme dir-send"
			    : "the controller has no streams");
}

static int receive_handle_status(struct nvme_namespace device, uint8_t *data, uint32_t bytes,
				 struct error *err)
{
	const int outcome =
		nvme_io(device.fd, &(struct nvme_passthru_cmd){ .opcode = IO_MANAGEMENT_RECEIVE,
								.nsid = device.id,
								.addr = (uintptr_t)data,
								.data_len = bytes,
								.cdw10 = 1,
								.cdw11 = bytes / 4 - 1 });

	if (!outcome && nvme_field(data, 14, 2))
		return 0;
	return fail(err, ENOTSUP, "dataplacement=fdp: it lists no placement identifiers (%s)",
		    outcome ? nvme_outcome_name(outcome) : "the list is empty");
}

static int find_fdp_ids(struct placement *p, struct nvme_namespace device, struct pool *pool,
			struct error *err)
{
	const struct placement_options *o = p->options;
	uint8_t header[HANDLE_STATUS_HEADER_BYTES] = { 0 }, *status;
	uint32_t count, bytes;
	uint16_t *ids;

	if (receive_handle_status(device, header, sizeof(header), err))
		return -1;
	count = (uint32_t)nvme_field(header, 14, 2);
	bytes = HANDLE_STATUS_HEADER_BYTES + count * HANDLE_STATUS_BYTES;
	status = pool_new(pool, uint8_t, bytes);
	if (receive_handle_status(device, status, bytes, err))
		return -1;
	p->count = o->choices.count ?: count;
	p->ids = ids = pool_new(pool, uint16_t, p->count);
	for (size_t i = 0; i < p->count; i++) {
		const size_t index = o->choices.count ? o->choices.items[i] : i;

		if (index >= count)
			return fail(
				err, ERANGE,
				"%s names the index %zu, and its placement identifiers have the indices 0 to %u",
				o->dp_scheme ? "dp_scheme" : "plids", index, count - 1);
		ids[i] = (uint16_t)nvme_field(
			status, HANDLE_STATUS_HEADER_BYTES + index * HANDLE_STATUS_BYTES, 2);
	}
	return 0;
}

int placement_create(struct placement *placement, const struct placement_options *options,
		     struct nvme_namespace device, struct pool *pool, struct error *err)
{
	*placement = (struct placement){ options, options->choices.items,
					 .count = options->choices.count };
	if (options->dataplacement == DIRECTIVE_FDP)
		return find_fdp_ids(placement, device, pool, err);
	return options->dataplacement ? check_streams(device, err) : 0;
}

uint16_t placement_choose(struct placement *p, uint64_t offset)
{
	const struct placement_options *o = p->options;

	if (o->plid_select == SELECT_AT_RANDOM)
		return p->ids[rng_below(&p->rng, p->count)];
	if (o->plid_select == SELECT_IN_TURN) {
		p->next = p->next == p->count ? 0 : p->next;
		return p->ids[p->next++];
	}
	for (size_t i = 0; i < p->count; i++)
		if (o->scheme.items[i].start <= offset && offset < o->scheme.items[i].end)
			return p->ids[i];
	return 0;
}
