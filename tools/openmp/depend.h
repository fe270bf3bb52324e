/*
 * The order that `depend` clauses put on sibling tasks. It is worked out here because the runtime
 * reports only edges from tasks that are still unfinished, which would differ in every run.
 */
#ifndef OPENMP_DEPEND_H
#define OPENMP_DEPEND_H

#include <omp-tools.h>

#include "base/idmap.h"

/*
 * Returns the event that these clauses wait for, or 0, and notes that `task` has them. `task` is 0
 * for a taskwait. `variables` belongs to the parent.
 */
uint64_t depend_resolve(struct idmap *variables, uint64_t task, const ompt_dependence_t *clauses,
			int count);
/* For when every child has finished, or no more will come. */
void depend_forget(struct idmap *variables);

#endif
