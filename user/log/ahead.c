#include "log/ahead.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "base/common.h"

#define SLOTS 4
#define SLOT_BYTES (512U << 10)

struct slot {
	ssize_t result; /* of log_input_read; 0 or less in the last slot, which is never released */
	struct log_position position;
	uint8_t data[SLOT_BYTES];
};

struct log_ahead {
	struct log_input *input;
	pthread_t thread;
	/* The lock guards these three. The slots from `released` to `filled` are the reader's. */
	pthread_mutex_t lock;
	pthread_cond_t changed;
	uint64_t filled, released;
	bool stopping;

	size_t taken; /* from the reader's current slot */
	struct slot slots[SLOTS];
};

static void advance(struct log_ahead *ahead, uint64_t *counter)
{
	pthread_mutex_lock(&ahead->lock);
	++*counter;
	pthread_mutex_unlock(&ahead->lock);
	pthread_cond_signal(&ahead->changed);
}

static bool wait_for_room(struct log_ahead *ahead)
{
	bool stopping;

	pthread_mutex_lock(&ahead->lock);
	while (!ahead->stopping && ahead->filled - ahead->released == SLOTS)
		pthread_cond_wait(&ahead->changed, &ahead->lock);
	stopping = ahead->stopping;
	pthread_mutex_unlock(&ahead->lock);
	return !stopping;
}

static void *fill_slots(void *argument)
{
	struct log_ahead *ahead = argument;

	for (ssize_t result = 1; result > 0 && wait_for_room(ahead);
	     advance(ahead, &ahead->filled)) {
		struct slot *slot = &ahead->slots[ahead->filled % SLOTS];

		slot->result = result = log_input_read(ahead->input, slot->data, SLOT_BYTES);
		slot->position = ahead->input->position;
	}
	return NULL;
}

struct log_ahead *log_ahead_start(struct log_input *input)
{
	struct log_ahead *ahead = calloc(1, sizeof(*ahead));
	sigset_t all, before;
	int err;

	if (!ahead)
		return NULL;
	ahead->input = input;
	pthread_mutex_init(&ahead->lock, NULL);
	pthread_cond_init(&ahead->changed, NULL);
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	err = pthread_create(&ahead->thread, NULL, fill_slots, ahead);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	if (!err)
		return ahead;
	free(ahead);
	return NULL;
}

ssize_t log_ahead_read(struct log_ahead *ahead, uint8_t *out, size_t room,
		       struct log_position *position)
{
	const struct slot *slot = &ahead->slots[ahead->released % SLOTS];
	size_t bytes;

	pthread_mutex_lock(&ahead->lock);
	while (ahead->filled == ahead->released)
		pthread_cond_wait(&ahead->changed, &ahead->lock);
	pthread_mutex_unlock(&ahead->lock);
	*position = slot->position;
	if (slot->result <= 0)
		return slot->result;
	bytes = min_u64(room, slot->result - ahead->taken);
	memcpy(out, slot->data + ahead->taken, bytes);
	ahead->taken += bytes;
	if (ahead->taken == (size_t)slot->result) {
		ahead->taken = 0;
		advance(ahead, &ahead->released);
	}
	return (ssize_t)bytes;
}

void log_ahead_stop(struct log_ahead *ahead)
{
	if (!ahead)
		return;
	pthread_mutex_lock(&ahead->lock);
	ahead->stopping = true;
	pthread_mutex_unlock(&ahead->lock);
	pthread_cond_signal(&ahead->changed);
	pthread_join(ahead->thread, NULL);
	free(ahead);
}
