/* Compares each sector of a cell with the writes that may have left it. */
#include "integrity/tear.h"

#include <string.h>

static uint64_t sector_count(const struct tear *t)
{
	const uint64_t offset = t->reading->offset;

	return (offset + t->format->cell_bytes - 1) / SECTOR_BYTES - offset / SECTOR_BYTES + 1;
}

static uint64_t sector_offset(const struct tear *t, uint64_t sector)
{
	return round_down(t->reading->offset, SECTOR_BYTES) + sector * SECTOR_BYTES;
}

void tear_try(struct tear *t, struct write_id id, uint64_t write_start)
{
	const struct reading *r = t->reading;

	id.offset = r->offset;
	verify_render(t->format, &id, write_start, r->scratch, t->format->cell_bytes);
	for (uint64_t i = 0; i < sector_count(t); i++) {
		const uint64_t from = sub_saturating(sector_offset(t, i), r->offset),
			       to = min_u64(sector_offset(t, i + 1) - r->offset,
					    t->format->cell_bytes);

		if (t->is_explained[i] || memcmp(r->cell + from, r->scratch + from, to - from) != 0)
			continue;
		t->is_explained[i] = true;
		t->unexplained--;
	}
}

static bool may_stand(struct tear *t, const struct write_id *id, uint64_t place)
{
	t->latest_index = max_u64(t->latest_index, id->index);
	return standing_of(t->reading->expected, id, place, true) <= STANDING_UNSEQUENCED;
}

static void try_header(struct tear *t)
{
	const struct reading *r = t->reading;
	uint64_t turn = 0, start;
	struct header header;

	if (!t->format->checksum || !header_read(r->cell + t->format->header_offset, &header) ||
	    !header.is_ours)
		return;
	t->is_hopeless = !may_stand(t, &header.id, r->offset);
	if (t->is_hopeless || !verify_can_render(t->format))
		return;
	while (t->unexplained && (!turn || t->format->pattern.length) &&
	       next_write_start(t->format, r, &header, &turn, &start))
		tear_try(t, header.id, start);
}

void tear_begin(struct tear *t, const struct block_format *format, const struct reading *r,
		bool *is_explained)
{
	*t = (struct tear){ .format = format, .reading = r, .is_explained = is_explained };
	t->unexplained = sector_count(t);
	memset(is_explained, 0, t->unexplained * sizeof(*is_explained));
	try_header(t);
	if (r->expected->knowledge != KNOWN_ADDRESS && verify_can_render(format))
		tear_try(t, r->expected->write, r->expected->write_start);
	for (uint64_t i = 0; i < sector_count(t) && !t->is_hopeless; i++) {
		const uint64_t place = cell_tag_place(format, r->offset, sector_offset(t, i));
		struct write_id id;

		if (is_explained[i] || place == NEVER)
			continue;
		if (tag_read(r->cell + place, &id) && may_stand(t, &id, sector_offset(t, i)))
			tear_try(t, id, r->offset);
		t->is_hopeless = !is_explained[i];
	}
}
