/* The edges are difference constraints, so longest paths through them bound each correction. */
#include "analysis/skew.h"

#include <errno.h>
#include <stdbool.h>
#include <stdlib.h>

#include "base/common.h"

#define UNBOUNDED INT64_MIN
#define LARGEST_NS (INT64_C(1) << 56)
/* Contradictory edges never settle. This keeps thousands of nodes from taking minutes to say so. */
#define MAX_RELAXATIONS 500000000

struct graph {
	const struct skew_edge *edges;
	size_t edge_count, node_count;
};

/* Raises values until every edge holds (Bellman-Ford). Returns false if that never happens. */
static bool raise_until_met(const struct graph *graph, int64_t *values, bool reversed)
{
	size_t rounds = min_u64(graph->node_count, MAX_RELAXATIONS / (graph->edge_count + 1)) + 1;
	bool raised = true;

	while (raised && rounds--) {
		raised = false;
		for (size_t i = 0; i < graph->edge_count; i++) {
			const struct skew_edge *edge = &graph->edges[i];
			int64_t from = values[reversed ? edge->to : edge->from];
			int64_t *to = &values[reversed ? edge->from : edge->to];

			if (from == UNBOUNDED || from + edge->lead_ns <= *to ||
			    from + edge->lead_ns < -LARGEST_NS)
				continue;
			*to = from + edge->lead_ns;
			if (*to > LARGEST_NS)
				return false;
			raised = true;
		}
	}
	return !raised;
}

/* The true correction lies between `least` and -`negated_most`. */
static int solve(const struct graph *graph, int64_t *least, int64_t *negated_most, int64_t *chosen,
		 uint32_t reference)
{
	for (size_t i = 0; i < graph->node_count; i++)
		least[i] = negated_most[i] = i == reference ? 0 : UNBOUNDED;
	if (!raise_until_met(graph, least, false) || !raise_until_met(graph, negated_most, true))
		return -EDOM;
	for (size_t i = 0; i < graph->node_count; i++) {
		/* A wall clock is trusted until an edge proves it wrong. */
		if (least[i] <= 0 && negated_most[i] <= 0)
			chosen[i] = 0;
		else if (least[i] != UNBOUNDED && negated_most[i] != UNBOUNDED)
			chosen[i] = (least[i] - negated_most[i]) / 2;
		else
			chosen[i] = least[i] > 0 ? least[i] : -negated_most[i];
	}
	return raise_until_met(graph, chosen, false) ? 0 : -EDOM;
}

int skew_solve(const struct skew_edge *edges, size_t edge_count, struct skew_clock *clocks,
	       size_t node_count, uint32_t reference)
{
	struct graph graph = { edges, edge_count, node_count };
	int64_t *least = calloc(3 * node_count, sizeof(*least));
	int64_t *negated_most;
	int64_t *chosen;
	int err;

	if (!least)
		return -ENOMEM;
	negated_most = least + node_count;
	chosen = negated_most + node_count;
	err = solve(&graph, least, negated_most, chosen, reference);
	for (size_t i = 0; !err && i < node_count; i++) {
		int64_t correction = chosen[i] - chosen[reference];

		clocks[i] = (struct skew_clock){ correction, UINT64_MAX };
		if (least[i] != UNBOUNDED && negated_most[i] != UNBOUNDED)
			clocks[i].error_ns = max_u64(llabs(correction - least[i]),
						     llabs(correction + negated_most[i]));
	}
	free(least);
	return err;
}
