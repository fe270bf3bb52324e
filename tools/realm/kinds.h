/* Task kinds and their names. */
#ifndef REALM_KINDS_H
#define REALM_KINDS_H

#include <cstdint>

namespace adapter
{

/*
 * The kind for a function that is being registered under a Realm task id. That is the id itself,
 * unless another function has it on other processors.
 */
uint32_t declare_kind(uint32_t task_id, const void *function);

} // namespace adapter

#endif
