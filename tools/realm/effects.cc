/*
 * make_valid and fetch_metadata. Nearly all calls find their data ready and cost nothing. The rest
 * are probed even with no tracer, to explain a hang afterwards.
 */
#include "watch.h"

namespace adapter
{
namespace
{

void note_done(uint64_t effect, bool)
{
	proftrace_effect_done(effect);
}

Event note_make_valid(Event valid)
{
	if (valid.exists() && active()) {
		proftrace_make_valid(valid.id, 0);
		watch(valid, note_done, valid.id);
	}
	return valid;
}

} // namespace

#define HOOK_MAKE_VALID(N, T, letter)                                                       \
	HOOK(Event, make_valid_##N##letter,                                                 \
	     "_ZN5Realm21SparsityMapPublicImplILi" #N "E" #letter "E10make_validEb",        \
	     (void *sparsity, bool precise))                                                \
	{                                                                                   \
		return note_make_valid(original_make_valid_##N##letter(sparsity, precise)); \
	}

EACH_INDEX_SPACE(HOOK_MAKE_VALID)

HOOK(Event, fetch_metadata, "_ZNK5Realm14RegionInstance14fetch_metadataENS_9ProcessorE",
     (const RegionInstance *instance, Processor target))
{
	Event fetched = original_fetch_metadata(instance, target);

	if (fetched.exists() && active()) {
		proftrace_fetch_metadata(fetched.id, instance->id);
		watch(fetched, note_done, fetched.id);
	}
	return fetched;
}

} // namespace adapter
