/* Deciding which of a file's sites to attach, and how each one's arguments are read. */
#ifndef ATTACH_PLAN_H
#define ATTACH_PLAN_H

#include "attach/programs.h"
#include "attach/span.h"
#include "attach/usdt.h"

#define PROVIDER "proftrace"

enum site_group {
	GROUP_STAGED, /* our header's hand-over sites, then its semaphores */
	GROUP_DIRECT, /* sites that the program fires itself */
	GROUP_SPANS,  /* another provider's */
	GROUP_COUNT,
};

struct plan {
	struct {
		VEC(uint64_t) offsets, semaphores, cookies;
	} groups[GROUP_COUNT];
	bool has_probes; /* of any class, asked for or not */
};

struct plan_request {
	struct programs *programs;
	const span_list *spans;
	uint32_t classes; /* a bit each */
};

/* Reports a site that was asked for and cannot be read. `path` is for that message. */
int plan_make(struct plan *plan, struct usdt_file *file, const char *path,
	      const struct plan_request *request);
void plan_free(struct plan *plan);
struct link_sites plan_sites(const struct plan *plan, enum site_group group);

/* The set of semaphores at which our header's structures start. Free it with idmap_free(). */
int plan_find_headers(const struct usdt_file *file, struct idmap *headers);
bool plan_is_header_site(const struct idmap *headers, const struct usdt_site *site);

#endif
