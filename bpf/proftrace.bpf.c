/* The one BPF object. Every USDT site runs on_site, whose cookie says what the site is. */
#include "direct.h"
#include "spans.h"
#include "stacks.h"
#include "staged.h"
#include "switches.h"

/* The kernel lets only programs with a GPL-compatible licence read memory. */
char LICENSE[] SEC("license") = "Dual BSD/GPL";

/* Sleepable, because only then can it read a page that is not resident. */
SEC("uprobe.s")
int on_site(struct pt_regs *context)
{
	__u64 cookie = bpf_get_attach_cookie(context);
	__u32 index = COOKIE_SPEC(cookie);
	const struct site_spec *spec = bpf_map_lookup_elem(&site_specs, &index);
	struct direct_call call;

	if (!spec || COOKIE_ROLE(cookie) == SITE_IDLE)
		return 0;
	read_arguments(context, spec, &call.site);
	if (COOKIE_ROLE(cookie) == SITE_DIRECT)
		send_direct(spec, &call);
	else if (COOKIE_ROLE(cookie) == SITE_HAND_OVER)
		hand_over(&call.site);
	else if (COOKIE_ROLE(cookie) == SITE_HAND_OVER_ONE)
		hand_over_one(&call.site);
	else if (COOKIE_ROLE(cookie) == SITE_SPAN && settings.has_spans)
		send_span(spec, &call);
	if (settings.classes & MEASURE_STACKS &&
	    (COOKIE_ROLE(cookie) == SITE_STACK || spec->type == PROFTRACE_PROBE_WAIT_BEGIN))
		send_stack(context);
	return 0;
}
