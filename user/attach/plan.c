#include "attach/plan.h"

#include <errno.h>
#include <string.h>

#include "attach/argument.h"
#include "base/diag.h"
#include "base/probe.h"

#define ENABLE_PREFIX "enable_"
/* The header aligns its semaphores at least this much, which makes their start easy to find. */
#define SEMAPHORES_ALIGNMENT 4096

static const struct {
	const char *name;
	enum site_role role;
} hand_overs[] = {
	{ "hand_over", SITE_HAND_OVER },
	{ "hand_over_one", SITE_HAND_OVER_ONE },
};

struct planner {
	struct plan *plan;
	struct usdt_file *file;
	const char *path;
	const struct plan_request *request;
	struct idmap headers;
	struct idmap raised; /* semaphores that an attached site already raises */
	bool warned;
};

int plan_find_headers(const struct usdt_file *file, struct idmap *headers)
{
	*headers = (struct idmap){ 0 };
	for (size_t i = 0; i < file->sites.count; i++) {
		const struct usdt_site *site = &file->sites.items[i];

		if (site->semaphore_offset && !strcmp(site->provider, PROVIDER) &&
		    !strcmp(site->name, hand_overs[0].name) &&
		    !idmap_insert(headers, site->semaphore_offset))
			return -ENOMEM;
	}
	return 0;
}

bool plan_is_header_site(const struct idmap *headers, const struct usdt_site *site)
{
	uint64_t within = site->semaphore_offset % SEMAPHORES_ALIGNMENT;

	return within < sizeof(struct proftrace_semaphores) &&
	       idmap_find(headers, site->semaphore_offset - within);
}

static int refuse(const struct planner *planner, const struct usdt_site *site, const char *argument,
		  const char *why)
{
	return DIAG_FAIL(EINVAL,
			 "cannot read argument '%s' of %s:%s in %s: %s; rebuild with "
			 "-DSTAP_SDT_ARG_CONSTRAINT=r, or use proftrace.h",
			 argument, site->provider, site->name, planner->path, why);
}

static int parse_arguments(const struct planner *planner, const struct usdt_site *site,
			   struct site_spec *spec)
{
	struct argument_scope scope = { site->address, usdt_find_symbol, planner->file };
	const char *rest = site->arguments;
	char text[ARGUMENT_MAX_BYTES];

	for (int i = 0; i < spec->count; i++) {
		const char *problem;

		rest = argument_next(rest, text);
		if (!rest)
			return DIAG_FAIL(EINVAL,
					 "%s:%s in %s has %d arguments, but %d are needed; see "
					 "`proftrace list -v`",
					 site->provider, site->name, planner->path, i, spec->count);
		problem = argument_parse(text, &scope, &spec->arguments[i]);
		if (problem)
			return refuse(planner, site, text, problem);
	}
	return 0;
}

static int add(const struct planner *planner, enum site_group group, const struct usdt_site *site,
	       enum site_role role, const struct site_spec *spec)
{
	struct programs *programs = planner->request->programs;
	bool fast = site->has_nop10 && programs->features.fast_nop10;
	int index = programs_add_spec(programs, spec);

	if (index < 0)
		return DIAG_FAIL(-index,
				 "the sites in %s pass their arguments in more than %d ways; use "
				 "proftrace.h",
				 planner->path, MAX_SITE_SPECS);
	if (VEC_PUSH(&planner->plan->groups[group].offsets, site->offset + fast) ||
	    VEC_PUSH(&planner->plan->groups[group].semaphores, site->semaphore_offset) ||
	    VEC_PUSH(&planner->plan->groups[group].cookies, COOKIE_MAKE(role, index)))
		return -ENOMEM;
	return 0;
}

static int plan_stack(const struct planner *planner, const struct usdt_site *site)
{
	const struct site_spec none = { 0 };

	if (!(planner->request->classes & MEASURE_STACKS) || strcmp(site->name, "wait_stack") != 0)
		return 0;
	return add(planner, GROUP_STAGED, site, SITE_STACK, &none);
}

static int plan_hand_over(const struct planner *planner, const struct usdt_site *site)
{
	struct site_spec spec = { .count = 2 };

	for (size_t i = 0; i < ARRAY_SIZE(hand_overs); i++) {
		if (!strcmp(site->name, hand_overs[i].name)) {
			int err = parse_arguments(planner, site, &spec);

			return err ? err :
				     add(planner, GROUP_STAGED, site, hand_overs[i].role, &spec);
		}
	}
	return plan_stack(planner, site);
}

static int plan_enable(struct planner *planner, const struct usdt_site *site)
{
	const struct site_spec none = { 0 };
	int cls;

	if (strncmp(site->name, ENABLE_PREFIX, strlen(ENABLE_PREFIX)) != 0 ||
	    idmap_find(&planner->raised, site->semaphore_offset))
		return 0;
	cls = probe_find_class(site->name + strlen(ENABLE_PREFIX));
	if (cls < 0 || !(planner->request->classes >> cls & 1))
		return 0;
	if (!idmap_insert(&planner->raised, site->semaphore_offset))
		return -ENOMEM;
	return add(planner, GROUP_STAGED, site, SITE_IDLE, &none);
}

static int plan_direct(struct planner *planner, const struct usdt_site *site)
{
	const struct probe *probe = probe_find(site->name);
	struct site_spec spec = { 0 };
	int err;

	if (!probe && !planner->warned)
		diag_warn("%s has a probe %s:%s that this version does not know; it is left out",
			  planner->path, site->provider, site->name);
	planner->warned |= !probe;
	if (!probe || !(planner->request->classes >> probe->cls & 1))
		return 0;
	spec = (struct site_spec){ .type = probe->type,
				   .cls = probe->cls,
				   .count = probe->arguments,
				   .numbers = probe->numbers,
				   .tail = probe->tail };
	err = parse_arguments(planner, site, &spec);
	for (int i = 0; i < spec.count; i++)
		spec.arguments[i].narrow = probe->shape[i] == 'u';
	return err ? err : add(planner, GROUP_DIRECT, site, SITE_DIRECT, &spec);
}

/* With no template: the arguments that can be read, and the first pointer-sized ones as text. */
static void guess_arguments(const struct planner *planner, const struct usdt_site *site,
			    struct site_spec *spec)
{
	struct argument_scope scope = { site->address, usdt_find_symbol, planner->file };
	char text[ARGUMENT_MAX_BYTES];

	for (const char *rest = site->arguments;
	     spec->count < MAX_SITE_ARGUMENTS && (rest = argument_next(rest, text));
	     spec->count++) {
		struct site_argument argument;

		if (argument_parse(text, &scope, &argument))
			break;
		spec->arguments[spec->count] = argument;
		if (argument.bytes == sizeof(void *) &&
		    __builtin_popcount(spec->texts) < SPAN_MAX_TEXTS)
			spec->texts |= 1 << spec->count;
	}
}

static int plan_span(const struct planner *planner, const struct usdt_site *site, size_t index)
{
	struct span *span = &planner->request->spans->items[index];
	struct site_spec spec = { .type = RECORD_SPAN_END,
				  .cls = PROFTRACE_CLASS_RANGES,
				  .numbers = 1,
				  .span = (uint8_t)index };
	bool begins = span_probe_is(&span->begin, site->provider, site->name);
	int err = 0;

	if (begins && span->only_enables)
		return add(planner, GROUP_SPANS, site, SITE_IDLE, &spec);
	if (begins) {
		spec.type = RECORD_SPAN_BEGIN;
		spec.count = span->arguments;
		spec.texts = span->texts;
		if (span->part_count)
			err = parse_arguments(planner, site, &spec);
		else
			guess_arguments(planner, site, &spec);
		span->found_begin = true;
	} else if (span_probe_is(&span->end, site->provider, site->name)) {
		span->found_end = true;
	} else {
		return 0;
	}
	planner->plan->has_probes = true;
	return err ? err : add(planner, GROUP_SPANS, site, SITE_SPAN, &spec);
}

int plan_make(struct plan *plan, struct usdt_file *file, const char *path,
	      const struct plan_request *request)
{
	struct planner planner = { .plan = plan, .file = file, .path = path, .request = request };
	int err = plan_find_headers(file, &planner.headers);

	*plan = (struct plan){ 0 };
	for (size_t i = 0; !err && i < file->sites.count; i++) {
		const struct usdt_site *site = &file->sites.items[i];

		if (strcmp(site->provider, PROVIDER) != 0) {
			for (size_t span = 0; !err && span < request->spans->count; span++)
				err = plan_span(&planner, site, span);
			continue;
		}
		plan->has_probes = true;
		if (plan_is_header_site(&planner.headers, site))
			err = plan_hand_over(&planner, site);
		else
			err = plan_direct(&planner, site);
	}
	/* Last, so that nothing is staged before it can be handed over. */
	for (size_t i = 0; !err && i < file->sites.count; i++)
		if (plan_is_header_site(&planner.headers, &file->sites.items[i]))
			err = plan_enable(&planner, &file->sites.items[i]);
	idmap_free(&planner.headers);
	idmap_free(&planner.raised);
	if (err)
		plan_free(plan);
	return err;
}

void plan_free(struct plan *plan)
{
	for (int group = 0; group < GROUP_COUNT; group++) {
		VEC_FREE(&plan->groups[group].offsets);
		VEC_FREE(&plan->groups[group].semaphores);
		VEC_FREE(&plan->groups[group].cookies);
	}
	plan->has_probes = false;
}

struct link_sites plan_sites(const struct plan *plan, enum site_group group)
{
	return (struct link_sites){ plan->groups[group].offsets.items,
				    plan->groups[group].semaphores.items,
				    plan->groups[group].cookies.items,
				    plan->groups[group].cookies.count };
}
