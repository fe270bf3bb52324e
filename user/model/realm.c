#include "model/realm.h"

#define GENERATION_BITS 20
#define WINDOW 32

/*
 * Realm reuses an event's index with rising generations. So an index needs only its highest
 * generation claimed, and a bit for each of those just below, whose probes may come late.
 */
bool realm_claim(struct model *model, const struct node *node)
{
	uint64_t generation = log_generation(node->key.id);
	uint64_t index = node->key.id >> GENERATION_BITS;
	struct idmap_entry *entry;
	uint64_t highest, claimed;

	if (!(node->key.id >> 63) || realm_is_invented(node->key.id))
		return false;
	/* Partitions are drawn on their event's node, and many nodes may see one effect. */
	if ((node->state == NODE_OPERATION || node->state == NODE_EFFECT) &&
	    log_event_node(node->key.id) != model->node)
		return false;
	entry = model->claims.count < model->limits.pending ?
			model_insert(model, &model->claims, index) :
			idmap_find(&model->claims, index);
	if (!entry)
		return false;
	highest = entry->value >> WINDOW;
	claimed = (uint32_t)entry->value;
	if (generation > highest) {
		claimed = generation - highest < WINDOW ? claimed << (generation - highest) : 0;
		highest = generation;
	}
	if (highest - generation >= WINDOW || (claimed >> (highest - generation) & 1))
		return false;
	entry->value =
		highest << WINDOW | (uint32_t)claimed | UINT64_C(1) << (highest - generation);
	return true;
}
