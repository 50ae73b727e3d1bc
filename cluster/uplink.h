/*
 * An agent's link to its controller. A thread sends heartbeats, answers pings, and passes messages
 * about a run in progress to the supervisor. Other requests wait for the main thread.
 */
#ifndef BRIO_CLUSTER_UPLINK_H
#define BRIO_CLUSTER_UPLINK_H

#include <pthread.h>

#include "cluster/channel.h"
#include "cluster/message.h"

struct uplink {
	struct cluster_link cluster_link;
	const struct plan_set *_Atomic related; /* the plans whose remote jobs get their states */
	pthread_t thread;
	int poke_fd; /* makes the thread look again */
	_Atomic uint64_t timeout_ns;
	_Atomic bool has_timed_out; /* the run was stopped because the controller was silent */

	pthread_mutex_t lock; /* over all below */
	pthread_cond_t changed;
	struct channel channel;
	struct message request; /* its type is NULL while none is waiting */
	uint64_t heard_ns, sent_ns;
	bool is_running;   /* the timeout applies only during a run */
	bool has_run;	   /* there may be files to remove */
	bool is_dismissed; /* no request will follow */
	bool is_cut, is_closing;
};

/* Takes standard input and output over, so that nothing else can write to the controller. */
int uplink_open(struct uplink *link, struct error *err);
/* Waits until all has been sent, or the link is cut. */
void uplink_close(struct uplink *link);

/* Ends the draft, and frees it. Does not wait. */
void uplink_send(struct uplink *link, struct draft *draft);
/* Waits until little is left unsent. Returns false if the link is cut. */
bool uplink_drain(struct uplink *link);

/* Waits for the next request. Returns false if there will be none. */
bool uplink_await_request(struct uplink *link, struct message *request);

void uplink_set_running(struct uplink *link, bool is_running);

#endif
