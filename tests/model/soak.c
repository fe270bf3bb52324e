/* Feeds the model a long run with ever-new ids. Prints CPU nanoseconds a round, and peak KiB. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include "base/common.h"
#include "base/units.h"
#include "log/sink.h"
#include "model/model.h"

#define WORKERS 4
#define BACKLOG 1000
#define LEAK_LIMIT 4096 /* so that every table fills early in the run */
#define ROUNDS_PER_FLUSH 1000000

static struct model *model;
static struct event event;

static void fire(int type, uint64_t first, uint64_t second, uint64_t third)
{
	event.time_ns += 100;
	event.type = type;
	event.args[0] = first;
	event.args[1] = second;
	event.args[2] = third;
	if (model_event(model, &event))
		exit(1);
}

static void run_task(uint64_t id, uint64_t round)
{
	event.tid = 2 + round % WORKERS;
	fire(PROFTRACE_PROBE_TASK_BEGIN, id, round % 3, event.tid);
	fire(PROFTRACE_PROBE_TASK_END, id, 0, 0);
}

static void plain(uint64_t round)
{
	run_task(round, round);
}

static void chain(uint64_t round)
{
	event.tid = 1;
	fire(PROFTRACE_PROBE_TASK_CREATE, round, 0, round - 1);
	if (round > BACKLOG)
		run_task(round - BACKLOG, round);
}

/* Like a chain, with ids that share no bits. */
static void scattered(uint64_t round)
{
	const uint64_t odd = UINT64_C(0x9e3779b97f4a7c15);

	event.tid = 1;
	fire(PROFTRACE_PROBE_TASK_CREATE, round * odd, 0, (round - 1) * odd);
	if (round > BACKLOG)
		run_task((round - BACKLOG) * odd, round);
}

static void waits(uint64_t round)
{
	if (round == 1)
		fire(PROFTRACE_PROBE_TASK_BEGIN, UINT64_MAX, 0, 1);
	fire(PROFTRACE_PROBE_WAIT_BEGIN, UINT64_MAX, round, 0);
	fire(PROFTRACE_PROBE_WAIT_END, UINT64_MAX, round, 0);
}

static void ranges(uint64_t round)
{
	char name[32];

	snprintf(name, sizeof(name), "step %" PRIu64, round);
	event.text = name;
	fire(PROFTRACE_PROBE_RANGE_BEGIN, 0, 0, 0);
	event.text = NULL;
	fire(PROFTRACE_PROBE_RANGE_END, 0, 0, 0);
}

static void threads(uint64_t round)
{
	event.tid = round;
	fire(PROFTRACE_PROBE_TASK_CREATE, round, 0, 0);
	fire(PROFTRACE_PROBE_TASK_BEGIN, round, 0, 0);
	fire(PROFTRACE_PROBE_TASK_END, round, 0, 0);
	fire(EVENT_THREAD_EXIT, 0, 0, 0);
}

/* Every probe in turn, with new ids throughout, so that nothing ever ends. */
static void leaks(uint64_t round)
{
	event.tid = round;
	event.text = "leak";
	fire(1 + (int)(round % (PROFTRACE_PROBE_LIMIT - 1)), round, round << 1, round << 32);
}

static int discard(struct log_sink *sink, const struct log_record *record)
{
	(void)record;
	return sink->error;
}

static int begin_tail(struct log_sink *sink)
{
	return sink->error;
}

static int end_tail(struct log_sink *sink, uint64_t now_ns)
{
	(void)now_ns;
	return sink->error;
}

static int soak(void (*play)(uint64_t round), uint64_t rounds)
{
	const struct log_sink_ops ops = { .put = discard,
					  .begin_tail = begin_tail,
					  .end_tail = end_tail };
	struct log_sink sink = { .ops = &ops };
	struct model_totals totals = { 0 };
	struct rusage usage;

	/* Whether the kernel has a huge page to spare would change the peak by megabytes. */
	prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
	if (model_open(&model, &sink,
		       &(struct model_settings){ .limit = play == leaks ? LEAK_LIMIT : 0 }))
		return 1;
	for (uint64_t round = 1; round <= rounds; round++) {
		play(round);
		if (round % ROUNDS_PER_FLUSH == 0 && model_flush(model, event.time_ns, &totals))
			return 1;
	}
	if (model_close(model, event.time_ns, &totals, NULL) || getrusage(RUSAGE_SELF, &usage))
		return 1;
	printf("%" PRIu64 " %ld\n", clock_ns(CLOCK_PROCESS_CPUTIME_ID) / rounds, usage.ru_maxrss);
	return 0;
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*play)(uint64_t round);
	} loads[] = { { "plain", plain }, { "chain", chain },	{ "scattered", scattered },
		      { "waits", waits }, { "ranges", ranges }, { "threads", threads },
		      { "leaks", leaks } };
	uint64_t rounds;

	for (size_t i = 0; argc == 3 && i < ARRAY_SIZE(loads); i++)
		if (!strcmp(loads[i].name, argv[1]) && !units_parse_count(argv[2], &rounds) &&
		    rounds)
			return soak(loads[i].play, rounds);
	fputs("usage: soak LOAD ROUNDS\n", stderr);
	return 2;
}
