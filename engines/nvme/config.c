/* Declares the options of io_uring_cmd, and checks what can be checked without a device. */
#include "engines/nvme/config.h"

#include <strings.h>

#include "engines/nvme/command.h"

#define OPTION(name, type, ...) ENGINE_OPTION(nvme_config, #name, type, name, __VA_ARGS__)
#define PLACEMENT(name, type, ...)                                                                 \
	ENGINE_OPTION(nvme_config, #name, type, placement.name, __VA_ARGS__)
#define OFF(value) .fallback = (value), .default_suits_all = true

const struct engine_option nvme_options[] = {
	RING_OPTIONS,
	OPTION(cmd_type, CHOICE, "The kind of device that takes the commands", .fallback = "nvme",
	       CHOICES({ "nvme", 0 })),
	OPTION(write_mode, CHOICE, "The NVMe command that is sent for each write", OFF("write"),
	       CHOICES({ "write", WRITE_DATA }, { "uncor", WRITE_UNCORRECTABLE },
		       { "zeroes", WRITE_ZEROES }, { "verify", WRITE_VERIFY })),
	OPTION(verify_mode, CHOICE, "Check a pattern by reading it, or with the Compare command",
	       OFF("read"), CHOICES({ "read", false }, { "compare", true })),
	OPTION(readfua, BOOLEAN, "Set Force Unit Access on reads", OFF("0")),
	OPTION(writefua, BOOLEAN, "Set Force Unit Access on writes", OFF("0")),
	OPTION(deac, BOOLEAN, "Let Write Zeroes deallocate the blocks", OFF("0")),
	OPTION(num_range, NUMBER, "How many trims of the size bs go into one command", OFF("1"),
	       .min = 1, .max = MOST_RANGES),
	OPTION(md_per_io_size, NUMBER,
	       "The bytes of separate metadata that one I/O may have; 0 takes them from Identify",
	       OFF("0")),
	OPTION(pi_act, BOOLEAN,
	       "With 1 the controller makes the protection information, and with 0 brio does",
	       .fallback = "1"),
	OPTION(pi_chk, TEXT,
	       "The fields of the protection information to check: any of GUARD,REFTAG,APPTAG"),
	OPTION(apptag, NUMBER, "The application tag of each block", .fallback = "0x1234",
	       .max = UINT16_MAX),
	OPTION(apptag_mask, NUMBER, "The bits of the application tag that are checked",
	       .fallback = "0xffff", .max = UINT16_MAX),
	OPTION(fdp, BOOLEAN, "Use Flexible Data Placement, like dataplacement=fdp", OFF("0")),
	PLACEMENT(dataplacement, CHOICE, "The data placement directive that writes carry",
		  .alias = "data_placement", OFF("none"),
		  CHOICES({ "none", DIRECTIVE_NONE }, { "fdp", DIRECTIVE_FDP },
			  { "streams", DIRECTIVE_STREAMS })),
	PLACEMENT(plids, TEXT,
		  "The indices of FDP's placement identifiers, or the streams, such as 0,2-4",
		  .alias = "fdp_pli"),
	PLACEMENT(plid_select, CHOICE, "How each write chooses among the identifiers of plids",
		  .alias = "fdp_pli_select", .fallback = "roundrobin",
		  CHOICES({ "roundrobin", SELECT_IN_TURN }, { "random", SELECT_AT_RANDOM },
			  { "scheme", SELECT_BY_SCHEME })),
	PLACEMENT(dp_scheme, TEXT,
		  "For plid_select=scheme: a file whose lines are a start, an end and an index"),
	{ 0 },
};

static int read_checks(struct nvme_config *c, struct pool *pool, struct error *err)
{
	const text_list words = text_split(pool, c->pi_chk, ",|:");

	vec_for_each(word, &words) {
		const uint32_t bit = !strcasecmp(*word, "GUARD")    ? CHECK_GUARD
				     : !strcasecmp(*word, "REFTAG") ? CHECK_REFERENCE_TAG
				     : !strcasecmp(*word, "APPTAG") ? CHECK_APPLICATION_TAG
								    : 0;

		if (!bit && strcasecmp(*word, "none") != 0)
			return fail(err, EINVAL, "'%s' is not GUARD, REFTAG or APPTAG", *word);
		c->checks |= bit;
	}
	return 0;
}

int nvme_check(void *config, struct engine_setup *setup, struct error *err)
{
	struct nvme_config *c = config;

	setup->direct = true;
	setup->traits.trim_ranges = (unsigned)c->num_range;
	setup->traits.compares = c->verify_mode;
	setup->traits.writes_no_data = c->write_mode != WRITE_DATA;
	c->writefua |= setup->sync;
	c->block_bytes = setup->ddirs & OPS_READ_WRITE ? setup->block_bytes : 0;

	setup->blamed_option = "pi_chk";
	if (c->pi_chk && read_checks(c, setup->pool, err))
		return -1;
	setup->blamed_option = "verify_mode";
	if (c->verify_mode && !setup->block_bytes)
		return fail(err, EINVAL, "this needs one block size, aligned to itself");
	setup->blamed_option = "fdp";
	if (c->fdp && c->placement.dataplacement == DIRECTIVE_STREAMS)
		return fail(err, EINVAL, "this contradicts dataplacement=streams");
	if (c->fdp)
		c->placement.dataplacement = DIRECTIVE_FDP;
	return placement_check(&c->placement, setup, err) ? -1 : ring_check(config, setup, err);
}
