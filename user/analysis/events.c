#include "analysis/events.h"

#include <errno.h>

#include "base/common.h"

enum visit {
	UNSEEN,
	OPEN,
	DONE,
};

struct frame {
	uint32_t event, next_input;
};

/* Every input is DONE, or OPEN because it closes a cycle. */
static void resolve(struct profile *profile, uint32_t index, const uint8_t *visits)
{
	struct profile_event *event = &profile->events.items[index];
	struct profile_cause deciding = { .item = PROFILE_NONE };
	/* A lock's last holder and an allocator's delay are not in the logs. */
	bool vague = event->type == PROFILE_RESERVATION || event->type == PROFILE_INSTANCE_READY ||
		     event->type == PROFILE_UNDEFINED;
	size_t count;
	const profile_ref *inputs = profile_inputs(profile, index, &count);

	for (size_t i = 0; i < count; i++) {
		struct profile_cause input;

		if (profile_is_event(inputs[i]) && visits[inputs[i] & ~PROFILE_EVENT] != DONE) {
			profile->cyclic_edges++;
			vague = true;
			continue;
		}
		input = profile_cause(profile, inputs[i]);
		vague |= input.vague;
		if (input.item == PROFILE_NONE)
			continue;
		if (deciding.item == PROFILE_NONE ||
		    (event->type == PROFILE_FIRST_OF ? input.time < deciding.time :
						       input.time > deciding.time))
			deciding = input;
	}
	if (event->actor != PROFILE_NONE) {
		uint64_t acted = min_u64(event->performed, profile->items.items[event->actor].stop);

		if (deciding.item == PROFILE_NONE || acted > deciding.time)
			deciding = (struct profile_cause){ .time = acted, .item = event->actor };
	} else if (event->performed > deciding.time) {
		vague = true;
	}
	event->fired = deciding.time;
	event->cause = deciding.item;
	event->vague = vague || deciding.item == PROFILE_NONE;
}

int events_resolve(struct profile *profile)
{
	/* A barrier's generations form a chain too deep for recursion. */
	VEC(struct frame) stack = { 0 };
	uint8_t *visits = calloc(profile->events.count + 1, 1);
	int err = visits ? 0 : -ENOMEM;

	profile->cyclic_edges = 0;
	for (uint32_t root = 0; !err && root < profile->events.count; root++) {
		if (visits[root] == UNSEEN)
			err = VEC_PUSH(&stack, (struct frame){ .event = root });
		while (!err && stack.count) {
			struct frame *top = &stack.items[stack.count - 1];
			size_t count;
			const profile_ref *inputs = profile_inputs(profile, top->event, &count);
			profile_ref input;

			visits[top->event] = OPEN;
			if (top->next_input == count) {
				resolve(profile, top->event, visits);
				visits[top->event] = DONE;
				stack.count--;
				continue;
			}
			input = inputs[top->next_input++];
			if (profile_is_event(input) && visits[input & ~PROFILE_EVENT] == UNSEEN)
				err = VEC_PUSH(&stack,
					       (struct frame){ .event = input & ~PROFILE_EVENT });
		}
	}
	free(visits);
	VEC_FREE(&stack);
	return err;
}
