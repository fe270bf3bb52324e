/* A set of 64-bit ids that takes about half a byte for each where they are dense. All zero is
 * empty. */
#ifndef BASE_IDSET_H
#define BASE_IDSET_H

#include <errno.h>

#include "base/idmap.h"

/* Each entry holds 64 neighbouring ids, as bits. */
struct idset {
	struct idmap words;
	struct idmap_entry *latest; /* added to; only an addition moves entries */
};

static inline uint64_t idset_key(uint64_t id)
{
	return (id >> 6) + 1;
}

static inline uint64_t idset_first_id(uint64_t key)
{
	return (key - 1) << 6;
}

static inline uint64_t idset_word(const struct idset *set, uint64_t key)
{
	const struct idmap_entry *entry = idmap_find(&set->words, key);

	return entry ? entry->value : 0;
}

static inline bool idset_has(const struct idset *set, uint64_t id)
{
	return idset_word(set, idset_key(id)) >> (id & 63) & 1;
}

/* These return 0 or -ENOMEM. */
static inline int idset_add_word(struct idset *set, uint64_t key, uint64_t bits)
{
	if (!set->latest || set->latest->key != key)
		set->latest = idmap_find(&set->words, key) ?: idmap_insert(&set->words, key);
	if (!set->latest)
		return -ENOMEM;
	set->latest->value |= bits;
	return 0;
}

static inline int idset_add(struct idset *set, uint64_t id)
{
	return idset_add_word(set, idset_key(id), UINT64_C(1) << (id & 63));
}

static inline void idset_free(struct idset *set)
{
	idmap_free(&set->words);
	set->latest = NULL;
}

#endif
