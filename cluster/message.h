/*
 * What a controller and its agents say to each other: one JSON object on each line, with a "type".
 * A reader passes over the types and keys that it does not know.
 *
 * Controller  Agent     Meaning
 *             hello     the protocol version, the release and the hostname
 * command     checked   the arguments, with their files and variables; an error, or warnings
 * resume      checked   under --resume, the run and stage that all hosts continue from
 * plan        planned   which run of the command is next; an error, or the names of its logs
 * outline     outlined  if a reply had needs_outlines: the host's ranges and its writers' outlines
 * neighbours  related   the outlines of the jobs that write what this host checks; any error
 * start                 the run begins, with the layout
 *             say       text for the user
 *             progress  the counters of the progress line
 * go          arrived   the three barriers of each stage
 * state       state     a writer's final state, passed on to the hosts that check it later
 *             stage     the result of one stage, in case the host is lost
 * ping        pong      the host's monotonic clock
 * status      status    the report so far
 * stop                  a signal, or the trigger
 *             result    the JSON report with its histograms, and the exact values that it rounds
 *             log       a piece of a log
 *             done      the run has ended
 * beat        beat      sent when there is nothing else to say
 * end         goodbye   the agent cleans up and exits
 */
#ifndef BRIO_CLUSTER_MESSAGE_H
#define BRIO_CLUSTER_MESSAGE_H

#include "job/parse/command.h"

#include "result/reader.h"
#include "run/supervisor/run.h"

/* Rises when a message changes its meaning, or a new one must be understood. */
#define PROTOCOL_VERSION 1

/* Only hosts that verify files which they may share need the messages that carry outlines. */
#define TOO_OLD_TO_VERIFY "is too old to verify files that hosts may share; install the same on all"

/* Silence is how the loss of a link shows, so each end speaks at least this often. */
static inline uint64_t beat_period_ns(uint64_t timeout_ns)
{
	return min_u64(timeout_ns / 4, NS_PER_SEC);
}

/* It must stay where it is until it is freed. */
struct draft {
	struct json_writer json;
	char *line;
	size_t bytes;
};

struct json_writer *draft_begin(struct draft *draft, const char *type);
/* After this the line is whole, and the caller's to free. */
void draft_end(struct draft *draft);

struct message {
	struct pool pool; /* of the nodes */
	struct node root;
	const char *type;
};

int message_parse(struct message *message, const char *line, size_t bytes, struct error *err);
void message_free(struct message *message);

static inline bool is_type(const struct message *message, const char *type)
{
	return !strcmp(message->type, type);
}

/* For what must arrive byte for byte, as JSON's strings hold only Unicode: %XX is any byte. */
void put_bytes(struct json_writer *json, const char *key, const char *data, size_t bytes);
void put_exact_text(struct json_writer *json, const char *key, const char *text);
/* The copy also ends with a NUL. */
char *as_bytes(struct reader *r, const struct node *node, size_t *bytes);
char *as_exact_text(struct reader *r, const struct node *node);

/* contents.c: the larger messages, each written by one end and read by the other. */

/* All that a host needs to read the command as the controller did. */
void put_command(struct json_writer *json, const struct command *command,
		 const struct host_group *host_group, const struct host_identity *host);
/* The arguments begin with the program's name, and end with a NULL that is not counted. */
void read_command(struct reader *r, const struct node *node, struct expansion *expansion,
		  text_list *arguments);

void put_nonce(struct json_writer *json, uint64_t nonce);
uint64_t get_nonce(struct reader *r, const struct node *node);
void put_resume_point(struct json_writer *json, struct resume_point point);
struct resume_point read_resume_point(struct reader *r, const struct node *node);

void put_progress(struct json_writer *json, const struct progress *progress);
void read_progress(struct reader *r, const struct node *node, struct progress *progress);
/* The part of those two that progress.c holds. */
void put_progress_details(struct json_writer *json, const struct progress *progress);
void read_progress_details(struct reader *r, const struct node *node, struct progress *progress);

/* The JSON report, and what that leaves out. The times stay on the host's clock. */
void put_result(struct json_writer *json, const struct result *result);
void read_result(struct reader *r, const struct node *node, struct result *result);

#endif
