/* Calls from inside Realm at the moment that an event fires. */
#ifndef REALM_WATCH_H
#define REALM_WATCH_H

#include "realm_api.h"

namespace adapter
{

using Watcher = void(uint64_t subject, bool poisoned);

/*
 * Calls `watcher` now if `event` has fired, or else on the thread that fires it, before anything
 * that starts to wait for it later. The watcher must not block.
 */
void watch(Event event, Watcher *watcher, uint64_t subject);

} // namespace adapter

#endif
