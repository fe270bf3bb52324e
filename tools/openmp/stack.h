/* A stack of our own, for work that the program's threads may have no room for. */
#ifndef OPENMP_STACK_H
#define OPENMP_STACK_H

#include <stdbool.h>

/* Returns whether it could make the call, during which signals are blocked. Not thread-safe. */
bool stack_call(void (*function)(void *argument), void *argument);

#endif
