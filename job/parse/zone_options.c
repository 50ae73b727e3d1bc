/* Refuses the options that mean nothing with zonemode=zbd, or without it. */
#include "job/parse/settings.h"

int options_check_zones(const struct options *o, struct error *err)
{
	const bool zbd = o->zonemode == ZONEMODE_ZBD, verifies = options_ask_for_verify(o);
	const char *const needs = "this needs zonemode=zbd",
			  *const clashes = "this does not apply to zonemode=zbd";
	const char *const counts = "a number of zones needs zonemode=zbd";
	const struct {
		bool applies;
		const void *field;
		const char *why;
	} refusals[] = {
		{ !zbd && o->size.zones, &o->size, counts },
		{ !zbd && o->io_size.zones, &o->io_size, counts },
		{ !zbd && o->offset.zones, &o->offset, counts },
		{ !zbd && o->offset_increment.zones, &o->offset_increment, counts },
		{ !zbd && o->zoneskip_zones, &o->zoneskip, counts },
		{ !zbd && o->zonecapacity, &o->zonecapacity, needs },
		{ !zbd && o->max_open_zones, &o->max_open_zones, needs },
		{ !zbd && o->job_max_open_zones, &o->job_max_open_zones, needs },
		{ !zbd && o->zone_reset_frequency > 0, &o->zone_reset_frequency, needs },
		{ !zbd && o->recover_zbd_write_error, &o->recover_zbd_write_error, needs },
		{ o->zone_reset_threshold > 0 && o->zone_reset_frequency <= 0,
		  &o->zone_reset_threshold, "this needs zone_reset_frequency" },
		{ zbd && o->file_ops.ops, &o->file_ops, clashes },
		{ zbd && o->read_iolog.count, &o->read_iolog, clashes },
		{ zbd && o->write_iolog, &o->write_iolog,
		  "a trace cannot hold the resets of zonemode=zbd" },
		{ zbd && o->file_append, &o->file_append, clashes },
		{ zbd && o->fill_device, &o->fill_device, clashes },
		{ zbd && o->unlink_each_loop, &o->unlink_each_loop, clashes },
		{ zbd && o->bs_unaligned, &o->bs_unaligned, clashes },
		{ zbd && o->sync_file_range, &o->sync_file_range, clashes },
		{ zbd && o->trim_percentage, &o->trim_percentage, clashes },
		{ zbd && (o->ioengine->flags & ENGINE_NO_DATA), &o->ioengine, clashes },
		{ zbd && o->rw_modifier && !(o->rw & RW_RANDOM), &o->rw,
		  "zones are written without holes; zoneskip leaves zones out" },
		{ zbd && (o->rw & 1U << DDIR_TRIM) && (o->rw & 1U << DDIR_WRITE), &o->rw,
		  "with zonemode=zbd, a job that writes resets its zones by itself; use write or randwrite" },
		{ zbd && verifies && o->verify_backlog_batch &&
			  o->verify_backlog_batch < o->verify_backlog,
		  &o->verify_backlog_batch,
		  "with zonemode=zbd, a reset could overtake the check; leave this out" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(refusals); i++)
		if (refusals[i].applies)
			return fail_option(o, refusals[i].field, err, "%s", refusals[i].why);
	return 0;
}
