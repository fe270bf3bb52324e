#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmocka.h>

#define PROFTRACE_SHOW_WARNINGS
#include "base/common.h"
#include "proftrace.h"

#define STATUS PROFTRACE_MEASURE_STATUS
#define TIMELINE PROFTRACE_MEASURE_TIMELINE
#define WAITS PROFTRACE_MEASURE_WAITS
#define PROCESSOR PROFTRACE_MEASURE_PROCESSOR
#define ALL PROFTRACE_MEASURE_ALL

/* By the tag in the user data. */
static struct {
	int count;
	struct proftrace_response response;
	struct proftrace_wait_interval waits[2];
	struct proftrace_instance_pair pairs[2];
} got[8];

static void keep(const struct proftrace_response *response)
{
	int tag = *(const int *)response->user_data;

	assert_int_equal(response->user_bytes, sizeof(tag));
	assert_int_equal((uintptr_t)response->user_data % 16, 0);
	got[tag].count++;
	got[tag].response = *response;
	for (size_t i = 0; i < min_u64(response->waits.listed, 2); i++)
		got[tag].waits[i] = response->waits.list[i];
	for (size_t i = 0; i < min_u64(response->copy.listed, 2); i++)
		got[tag].pairs[i] = response->copy.list[i];
}

static void ask(int tag, enum proftrace_subject subject, uint64_t id, uint32_t measurements)
{
	assert_int_equal(proftrace_request(subject, id, measurements, keep, &tag, sizeof(tag)), 0);
}

static const struct proftrace_response *only(int tag)
{
	proftrace_poll_responses();
	assert_int_equal(got[tag].count, 1);
	return &got[tag].response;
}

static void run_task(uint64_t task)
{
	proftrace_task_begin(task, 7, 3);
	proftrace_task_end(task);
}

static uint64_t now(void)
{
	return clock_ns(CLOCK_MONOTONIC);
}

/* Every test must leave the probes on their cheap path. */
static int nothing_is_left(void **state)
{
	int busy = proftrace_outstanding_requests() != 0;

	(void)state;
	for (int cls = 0; cls < PROFTRACE_CLASS_COUNT; cls++)
		busy |= proftrace_enabled((enum proftrace_class)cls);
	memset(got, 0, sizeof(got));
	return -busy;
}

static void a_task_is_measured_between_its_probes(void **state)
{
	const struct proftrace_wait_interval *waits = got[0].waits;
	const struct proftrace_response *response;
	uint64_t at[8];

	(void)state;
	ask(0, PROFTRACE_TASK, 10, ALL);
	assert_int_equal(proftrace_semaphores_v1.classes[PROFTRACE_CLASS_TASKS].by.staged, 0);
	at[0] = now(), proftrace_task_create(10, 7, 9);
	at[1] = now(), proftrace_event_trigger(9, 0);
	at[2] = now(), proftrace_task_begin(10, 7, 3);
	at[3] = now(), proftrace_wait_begin(10, 50);
	at[4] = now(), proftrace_wait_end(10, 50);
	at[5] = now(), proftrace_wait_begin(10, 51), proftrace_wait_end(10, 51);
	assert_int_equal(proftrace_poll_responses(), 0);
	at[6] = now(), proftrace_task_end(10);
	at[7] = now();
	assert_int_equal(got[0].count, 0);

	response = only(0);
	assert_int_equal(response->id, 10);
	assert_int_equal(response->requested, ALL);
	assert_int_equal(response->present, STATUS | TIMELINE | WAITS | PROCESSOR);
	assert_int_equal(response->status, PROFTRACE_STATUS_COMPLETED);
	assert_in_range(response->timeline.create_ns, at[0], at[1]);
	assert_in_range(response->timeline.ready_ns, at[1], at[2]);
	assert_in_range(response->timeline.start_ns, at[2], at[3]);
	assert_in_range(response->timeline.end_ns, at[6], at[7]);
	assert_int_equal(response->timeline.complete_ns, response->timeline.end_ns);
	assert_int_equal(response->processor.proc, 3);
	assert_int_equal(response->processor.kind, 7);
	assert_int_equal(response->waits.count, 2);
	assert_int_equal(waits[0].event, 50);
	assert_int_equal(waits[1].event, 51);
	assert_in_range(waits[0].begin_ns, at[3], at[4]);
	assert_in_range(waits[0].end_ns, at[4], at[5]);
	assert_int_equal(response->waits.total_ns,
			 waits[0].end_ns - waits[0].begin_ns + waits[1].end_ns - waits[1].begin_ns);
}

static void each_request_gets_only_what_it_asked_for_as_soon_as_known(void **state)
{
	(void)state;
	ask(0, PROFTRACE_TASK, 10, PROCESSOR);
	ask(1, PROFTRACE_TASK, 10, STATUS);
	ask(2, PROFTRACE_TASK, 10, TIMELINE | PROFTRACE_MEASURE_COPY);
	ask(3, PROFTRACE_TASK, 10, 0);
	proftrace_task_begin(10, 7, 3);
	assert_int_equal(proftrace_poll_responses(), 1);
	proftrace_wait_begin(10, 50), proftrace_wait_end(10, 50);
	proftrace_task_end(10);
	run_task(10);
	assert_int_equal(only(0)->present, PROCESSOR);
	assert_int_equal(only(1)->present, STATUS);
	assert_int_equal(only(1)->timeline.start_ns | only(1)->timeline.complete_ns, 0);
	assert_int_equal(only(2)->present, TIMELINE);
	assert_int_equal(only(2)->timeline.create_ns | only(2)->waits.count, 0);
	assert_int_equal(only(3)->present, 0);
}

static void a_late_request_claims_no_times(void **state)
{
	(void)state;
	proftrace_task_begin(10, 7, 3);
	ask(0, PROFTRACE_TASK, 10, ALL);
	proftrace_task_end(10);
	assert_int_equal(only(0)->present, STATUS);
	ask(1, PROFTRACE_TASK, 10, ALL);
	assert_int_equal(proftrace_wait_responses(NS_PER_MS), 0);
	assert_int_equal(proftrace_outstanding_requests(), 1);
	proftrace_abandon_requests();
	assert_int_equal(only(1)->status, PROFTRACE_STATUS_ABANDONED);
	assert_int_equal(proftrace_wait_responses(PROFTRACE_FOREVER), 0);
}

static void failures_answer_once_and_spread(void **state)
{
	(void)state;
	for (int i = 0; i < 5; i++)
		ask(i, i == 2 ? PROFTRACE_FILL : PROFTRACE_TASK, 10 + i, ALL);
	proftrace_task_create(10, 7, 0);
	proftrace_task_create(11, 7, 10);
	proftrace_fill_create(12, 1, 8, 11);
	proftrace_task_create(13, 7, 99);
	proftrace_task_create(14, 7, 99);
	proftrace_task_begin(14, 7, 3);
	proftrace_operation_cancel(10);
	proftrace_operation_cancel(11);
	proftrace_event_poison(99);
	proftrace_event_poison(13);
	proftrace_task_end(14);
	assert_int_equal(only(0)->status, PROFTRACE_STATUS_CANCELLED);
	assert_int_equal(only(0)->present, STATUS);
	assert_true(only(0)->timeline.complete_ns && !only(0)->timeline.start_ns);
	for (int i = 1; i < 4; i++)
		assert_int_equal(only(i)->status, PROFTRACE_STATUS_POISONED);
	assert_int_equal(only(4)->status, PROFTRACE_STATUS_COMPLETED);
}

static void a_reused_precondition_does_not_poison(void **state)
{
	(void)state;
	ask(0, PROFTRACE_TASK, 10, STATUS);
	proftrace_task_create(10, 7, 9);
	run_task(9);
	proftrace_event_poison(9);
	run_task(10);
	assert_int_equal(only(0)->status, PROFTRACE_STATUS_COMPLETED);
}

static void copies_and_fills_name_their_memories(void **state)
{
	const struct proftrace_instance_pair second = { 2, 1, 200, 100 };
	uint64_t before = now();

	(void)state;
	proftrace_instance_create(1, 100, 64);
	ask(0, PROFTRACE_COPY, 1, ALL);
	ask(1, PROFTRACE_FILL, 2, ALL);
	ask(2, PROFTRACE_COPY, 3, ALL);
	proftrace_copy_create(1, 1, 2, 0, 0);
	proftrace_operation_size(1, 48);
	proftrace_operation_instances(1, 2, 1);
	proftrace_fill_create(2, 1, 16, 1);
	proftrace_copy_create(3, 77, 1, 8, 0);
	proftrace_instance_create(2, 200, 64);
	proftrace_operation_begin(1), proftrace_operation_end(1);
	proftrace_operation_timeline(2, 300, 200, 50);
	proftrace_operation_end(3);
	proftrace_instance_destroy(1), proftrace_instance_destroy(2);

	assert_int_equal(only(0)->present,
			 STATUS | TIMELINE | PROFTRACE_MEASURE_MEMORY | PROFTRACE_MEASURE_COPY);
	assert_in_range(only(0)->timeline.start_ns, before, only(0)->timeline.end_ns);
	assert_int_equal(only(0)->memory.src_mem, 100);
	assert_int_equal(only(0)->memory.dst_mem, 200);
	assert_int_equal(only(0)->memory.size_bytes, 48);
	assert_int_equal(only(0)->copy.count, 2);
	assert_memory_equal(&got[0].pairs[1], &second, sizeof(second));
	assert_int_equal(only(1)->present, only(0)->present);
	assert_int_equal(only(1)->memory.dst_mem, 100);
	assert_int_equal(only(1)->timeline.start_ns - only(1)->timeline.ready_ns, 100);
	assert_int_equal(only(1)->timeline.end_ns - only(1)->timeline.start_ns, 150);
	assert_int_equal(only(1)->timeline.complete_ns - only(1)->timeline.end_ns, 50);
	assert_int_equal(only(2)->present, STATUS | PROFTRACE_MEASURE_COPY);
}

static void instances_have_ids_of_their_own(void **state)
{
	uint64_t before;
	uint64_t after;

	(void)state;
	ask(0, PROFTRACE_INSTANCE, 5, PROFTRACE_MEASURE_INSTANCE_MEMORY);
	ask(1, PROFTRACE_INSTANCE, 5, ALL);
	ask(2, PROFTRACE_INSTANCE, 6, ALL);
	ask(3, PROFTRACE_TASK, 6, STATUS);
	proftrace_instance_create(5, 100, 64), proftrace_instance_ready(5, 20, 21);
	proftrace_instance_create(6, 100, 64), proftrace_instance_ready(6, 22, 23);
	assert_int_equal(only(0)->instance_memory.mem, 100);
	assert_int_equal(only(0)->instance_memory.size_bytes, 64);
	proftrace_operation_cancel(5);
	before = now(), proftrace_event_trigger(21, 0), after = now();
	proftrace_event_poison(23);
	assert_int_equal(only(2)->status, PROFTRACE_STATUS_POISONED);
	assert_int_equal(only(2)->present, STATUS | PROFTRACE_MEASURE_INSTANCE_MEMORY);
	proftrace_instance_destroy(6);
	assert_int_equal(proftrace_poll_responses(), 0);
	proftrace_instance_destroy(5);
	assert_int_equal(only(1)->status, PROFTRACE_STATUS_COMPLETED);
	assert_true(only(1)->present & PROFTRACE_MEASURE_INSTANCE_TIMELINE);
	assert_in_range(only(1)->instance_timeline.create_ns, 1, before);
	assert_in_range(only(1)->instance_timeline.ready_ns, before, after);
	assert_in_range(only(1)->instance_timeline.destroy_ns, after, now());
	run_task(6);
	assert_int_equal(only(3)->status, PROFTRACE_STATUS_COMPLETED);
}

static uint64_t poisoned;

static void count_poisoned(const struct proftrace_response *response)
{
	poisoned += response->status == PROFTRACE_STATUS_POISONED;
}

static void limits_refuse_and_lose_nothing(void **state)
{
	static const char bytes[PROFTRACE_MAX_USER_BYTES + 1];

	(void)state;
	assert_int_equal(proftrace_request(PROFTRACE_TASK, 0, ALL, keep, NULL, 0), -EINVAL);
	assert_int_equal(proftrace_request(PROFTRACE_TASK, 1, ALL + 1, keep, NULL, 0), -EINVAL);
	assert_int_equal(proftrace_request(PROFTRACE_TASK, 1, ALL, NULL, NULL, 0), -EINVAL);
	assert_int_equal(proftrace_request(PROFTRACE_TASK, 1, ALL, keep, NULL, 1), -EINVAL);
	assert_int_equal(proftrace_request(0, 1, ALL, keep, NULL, 0), -EINVAL);
	assert_int_equal(proftrace_request(PROFTRACE_TASK, 1, ALL, keep, bytes, sizeof(bytes)),
			 -E2BIG);
	/* Half of them wait for one event, and half form one chain. */
	for (uint64_t id = 2; id < PROFTRACE_MAX_REQUESTS + 2; id++) {
		assert_false(
			proftrace_request(PROFTRACE_TASK, id, STATUS, count_poisoned, NULL, 0));
		proftrace_task_create(id, 7, id < PROFTRACE_MAX_REQUESTS / 2 ? 1 : id - 1);
	}
	assert_int_equal(proftrace_request(PROFTRACE_TASK, 1, ALL, keep, NULL, 0), -EAGAIN);
	proftrace_event_poison(1);
	assert_int_equal(proftrace_poll_responses(), PROFTRACE_MAX_REQUESTS);
	assert_int_equal(poisoned, PROFTRACE_MAX_REQUESTS);

	ask(0, PROFTRACE_TASK, 10, WAITS);
	proftrace_task_begin(10, 7, 3);
	for (uint32_t i = 0; i < PROFTRACE_MAX_LISTED + 5; i++)
		proftrace_wait_begin(10, 50), proftrace_wait_end(10, 50);
	proftrace_task_end(10);
	assert_int_equal(only(0)->waits.count, PROFTRACE_MAX_LISTED + 5);
	assert_int_equal(only(0)->waits.listed, PROFTRACE_MAX_LISTED);
}

static void ask_again(const struct proftrace_response *response)
{
	ask(0, PROFTRACE_TASK, response->id, STATUS);
	run_task(response->id);
}

static void a_poll_ends_although_callbacks_add_responses(void **state)
{
	(void)state;
	assert_false(proftrace_request(PROFTRACE_TASK, 10, STATUS, ask_again, NULL, 0));
	run_task(10);
	assert_int_equal(proftrace_poll_responses(), 1);
	assert_int_equal(got[0].count, 0);
	only(0);
}

#define THREADS 6
static uint8_t answers[THREADS * 10000][2];
static __thread int polling;
static uint32_t wrong;

static void tally(const struct proftrace_response *response)
{
	PROFTRACE_ADD(answers[response->id - 1][*(const char *)response->user_data - 'a'], 1);
	PROFTRACE_ADD(wrong, !polling || response->present != (TIMELINE | STATUS));
}

static void *work(void *first)
{
	for (uint64_t id = (uintptr_t)first + 1; id <= ARRAY_SIZE(answers); id += THREADS) {
		proftrace_request(PROFTRACE_TASK, id, TIMELINE | STATUS, tally, "a", 1);
		proftrace_request(PROFTRACE_TASK, id, TIMELINE | STATUS, tally, "b", 1);
		proftrace_task_create(id, 7, id - 1);
		run_task(id);
		polling = id % 64 < THREADS;
		if (polling)
			proftrace_wait_responses(NS_PER_MS);
		polling = 0;
	}
	polling = 1;
	while (proftrace_wait_responses(PROFTRACE_FOREVER))
		;
	return NULL;
}

/* Whatever its thread was doing, it meets the watches of the workers' tasks. */
static void probe_in_handler(int signal)
{
	(void)signal;
	for (uint64_t id = 1; id <= ARRAY_SIZE(answers); id++)
		proftrace_reservation_acquire(id, 1, 0);
}

static void threads_and_signals_leave_one_response_each(void **state)
{
	pthread_t threads[THREADS];

	(void)state;
	sigaction(SIGPROF, &(struct sigaction){ .sa_handler = probe_in_handler }, NULL);
	setitimer(ITIMER_PROF, &(struct itimerval){ { 0, 10000 }, { 0, 500 } }, NULL);
	for (uintptr_t i = 0; i < THREADS; i++)
		assert_false(pthread_create(&threads[i], NULL, work, (void *)i));
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
	setitimer(ITIMER_PROF, &(struct itimerval){ 0 }, NULL);
	assert_int_equal(wrong, 0);
	for (size_t i = 0; i < ARRAY_SIZE(answers); i++)
		assert_true(answers[i][0] == 1 && answers[i][1] == 1);
}

static int child_starts_afresh(void)
{
	int tag = 7;

	if (proftrace_outstanding_requests() || proftrace_enabled(PROFTRACE_CLASS_TASKS) ||
	    proftrace_request(PROFTRACE_TASK, 1, STATUS, keep, &tag, sizeof(tag)))
		return 1;
	run_task(1);
	return proftrace_wait_responses(PROFTRACE_FOREVER) != 1 || got[tag].count != 1;
}

static void only_the_parent_answers_after_a_fork(void **state)
{
	int status;
	pid_t child;

	(void)state;
	ask(0, PROFTRACE_TASK, 1, STATUS);
	ask(1, PROFTRACE_TASK, 2, STATUS);
	run_task(2);
	/* As if another thread were in the middle of a request. */
	proftrace_desk_v1.lock = 1;
	child = fork();
	if (!child)
		_exit(child_starts_afresh() || got[0].count || got[1].count);
	proftrace_desk_v1.lock = 0;
	assert_int_equal(waitpid(child, &status, 0), child);
	assert_int_equal(status, 0);
	run_task(1);
	only(0), only(1);
}

#define TEST(name) cmocka_unit_test_teardown(name, nothing_is_left)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(a_task_is_measured_between_its_probes),
		TEST(each_request_gets_only_what_it_asked_for_as_soon_as_known),
		TEST(a_late_request_claims_no_times),
		TEST(failures_answer_once_and_spread),
		TEST(a_reused_precondition_does_not_poison),
		TEST(copies_and_fills_name_their_memories),
		TEST(instances_have_ids_of_their_own),
		TEST(limits_refuse_and_lose_nothing),
		TEST(a_poll_ends_although_callbacks_add_responses),
		TEST(threads_and_signals_leave_one_response_each),
		TEST(only_the_parent_answers_after_a_fork),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
