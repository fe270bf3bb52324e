/* Task kinds and their names. */
#ifndef REALM_KINDS_H
#define REALM_KINDS_H

#include <cstddef>
#include <cstdint>

namespace adapter
{

/*
 * The kind for a function that is being registered under a Realm task id. That is the id itself,
 * unless another function has it on other processors.
 */
uint32_t declare_kind(uint32_t task_id, const void *function);

/* The kind of the functions that run all of Legion's own tasks. Their arguments tell them apart. */
constexpr uint32_t LEGION_META_KIND = 0xe0000000;

uint32_t legion_meta_kind(const void *arguments, size_t size);

} // namespace adapter

#endif
