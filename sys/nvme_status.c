/* The names that the NVMe specifications give to a command's status. */
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "sys/nvme.h"

/* The type and the code. The bits above them only advise on a retry. */
#define STATUS_MASK 0x7ff

struct status {
	int value, code;
	const char *name;
};

/* clang-format off */
#define STATUS(value, code, name) { value, code, "NVMe status " #value ": " name }
/* clang-format on */

/* No status is ENOENT, ENODATA, EAGAIN or ECANCELED, which the core does not take for failures. */
static const struct status statuses[] = {
	STATUS(0x001, EOPNOTSUPP, "Invalid Command Opcode"),
	STATUS(0x002, EINVAL, "Invalid Field in Command"),
	STATUS(0x003, EIO, "Command ID Conflict"),
	STATUS(0x004, EIO, "Data Transfer Error"),
	STATUS(0x005, EIO, "Commands Aborted due to Power Loss Notification"),
	STATUS(0x006, EIO, "Internal Error"),
	STATUS(0x007, EIO, "Command Abort Requested"),
	STATUS(0x008, EIO, "Command Aborted due to SQ Deletion"),
	STATUS(0x00b, EINVAL, "Invalid Namespace or Format"),
	STATUS(0x00c, EIO, "Command Sequence Error"),
	STATUS(0x00f, EINVAL, "Data SGL Length Invalid"),
	STATUS(0x010, EINVAL, "Metadata SGL Length Invalid"),
	STATUS(0x013, EINVAL, "PRP Offset Invalid"),
	STATUS(0x014, EINVAL, "Atomic Write Unit Exceeded"),
	STATUS(0x015, EACCES, "Operation Denied"),
	STATUS(0x01c, EIO, "Sanitize Failed"),
	STATUS(0x01d, EBUSY, "Sanitize In Progress"),
	STATUS(0x020, EROFS, "Namespace is Write Protected"),
	STATUS(0x021, EIO, "Command Interrupted"),
	STATUS(0x022, EIO, "Transient Transport Error"),
	STATUS(0x023, EACCES, "Command Prohibited by Command and Feature Lockdown"),
	STATUS(0x024, EBUSY, "Admin Command Media Not Ready"),
	STATUS(0x029, EOPNOTSUPP, "FDP Disabled"),
	STATUS(0x02a, EINVAL, "Invalid Placement Handle List"),
	STATUS(0x080, EINVAL, "LBA Out of Range"),
	STATUS(0x081, ENOSPC, "Capacity Exceeded"),
	STATUS(0x082, EBUSY, "Namespace Not Ready"),
	STATUS(0x083, EBADE, "Reservation Conflict"),
	STATUS(0x084, EBUSY, "Format In Progress"),
	STATUS(0x109, EOPNOTSUPP, "Invalid Log Page"),
	STATUS(0x10a, EINVAL, "Invalid Format"),
	STATUS(0x10d, EINVAL, "Feature Identifier Not Saveable"),
	STATUS(0x10e, EOPNOTSUPP, "Feature Not Changeable"),
	STATUS(0x10f, EINVAL, "Feature Not Namespace Specific"),
	STATUS(0x17f, EIO, "Stream Resource Allocation Failed"),
	STATUS(0x180, EINVAL, "Conflicting Attributes"),
	STATUS(0x181, EINVAL, "Invalid Protection Information"),
	STATUS(0x182, EROFS, "Attempted Write to Read Only Range"),
	STATUS(0x183, EINVAL, "Command Size Limit Exceeded"),
	STATUS(0x1b8, EIO, "Zone Boundary Error"),
	STATUS(0x1b9, EIO, "Zone Is Full"),
	STATUS(0x1ba, EROFS, "Zone Is Read Only"),
	STATUS(0x1bb, EIO, "Zone Is Offline"),
	STATUS(0x1bc, EIO, "Zone Invalid Write"),
	STATUS(0x1bd, EOVERFLOW, "Too Many Active Zones"),
	STATUS(0x1be, ETOOMANYREFS, "Too Many Open Zones"),
	STATUS(0x1bf, EIO, "Invalid Zone State Transition"),
	STATUS(0x280, EIO, "Write Fault"),
	STATUS(0x281, EIO, "Unrecovered Read Error"),
	STATUS(0x282, EILSEQ, "End-to-end Guard Check Error"),
	STATUS(0x283, EILSEQ, "End-to-end Application Tag Check Error"),
	STATUS(0x284, EILSEQ, "End-to-end Reference Tag Check Error"),
	STATUS(0x285, EILSEQ, "Compare Failure"),
	STATUS(0x286, EACCES, "Access Denied"),
	STATUS(0x287, EIO, "Deallocated or Unwritten Logical Block"),
	STATUS(0x288, EILSEQ, "End-to-End Storage Tag Check Error"),
	STATUS(0x300, ENOLINK, "Internal Path Error"),
	STATUS(0x301, ENOLINK, "Asymmetric Access Persistent Loss"),
	STATUS(0x302, ENOLINK, "Asymmetric Access Inaccessible"),
	STATUS(0x303, ENOLINK, "Asymmetric Access Transition"),
	STATUS(0x360, ENOLINK, "Controller Pathing Error"),
	STATUS(0x370, ENOLINK, "Host Pathing Error"),
	STATUS(0x371, EIO, "Command Aborted By Host"),
};

static const struct status *status_of(int outcome)
{
	for (size_t i = 0; i < ARRAY_SIZE(statuses); i++)
		if (statuses[i].value == (outcome & STATUS_MASK))
			return &statuses[i];
	return NULL;
}

const char *nvme_outcome_name(int outcome)
{
	/* Each has a place of its own, since several commands can fail at once. */
	static char unnamed[STATUS_MASK + 1][sizeof("NVMe status 0x000")];
	const struct status *status = status_of(outcome);
	char *text = unnamed[outcome & STATUS_MASK];

	if (outcome < 0)
		return strerror(-outcome);
	if (status)
		return status->name;
	snprintf(text, sizeof(*unnamed), "NVMe status 0x%03x", outcome & STATUS_MASK);
	return text;
}

int nvme_outcome_errno(int outcome)
{
	const struct status *status = status_of(outcome);

	return outcome < 0 ? -outcome : status ? status->code : EIO;
}
