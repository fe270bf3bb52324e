/* What the two halves of the test subject share. subject.c lists the commands. */
#ifndef TRACING_SUBJECT_H
#define TRACING_SUBJECT_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <unistd.h>

/* The program's own count of its events, which leaves out descriptions. */
extern _Atomic uint64_t fired;

static inline void require(bool condition, const char *what)
{
	if (condition)
		return;
	fprintf(stderr, "subject: failed: %s\n", what);
	_exit(70);
}

uint64_t number(const char *word);
/* Describes a kind that is made from the name. */
uint32_t kind_named(const char *name);
/* Empty tasks with ever-new ids, on this thread's own row. */
void run_tasks(uint64_t count, uint32_t kind);

void check_errno(char **words);
void switch_contexts(char **words);
void interrupt_probes(char **words);
void scribble(char **words);
void filter_system_call(char **words);
void print_semaphores(char **words);

#endif
