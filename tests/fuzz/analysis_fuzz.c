/* Any records at all give a report that adds up, and that can be printed and replayed. */
#include "analysis/compare.h"
#include "support/sketch.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct sketch sketch = { 0 };
	struct what_if change = { .factor = size % 2 ? 1e6 : 0.5 };
	struct digest first;
	struct digest last;
	struct comparison comparison;
	FILE *out = fopen("/dev/null", "w");

	sketch_scramble(&sketch, data, size);
	sketch_analyse(&sketch);
	if (sketch.profile.items.count) {
		char name[256];

		snprintf(name, sizeof(name), "%s", profile_item_name(&sketch.profile, 0));
		change.kind = name;
		if (report_predict(&sketch.report, &change, 1))
			abort();
	}
	if (!out || report_print_page(&sketch.report, out, size % 3 == 0) ||
	    report_print_data(&sketch.report, out, size % 5 ? NULL : "tasks") ||
	    digest_load(&first, (const char *[]){ sketch.paths[0] }, 1) ||
	    digest_load(&last, (const char *[]){ sketch.paths[sketch.node_count - 1] }, 1) ||
	    compare_runs(&comparison, &first, &last, 0.1) ||
	    comparison_print_page(&comparison, out, true) ||
	    comparison_print_data(&comparison, out, false) ||
	    (sketch.node_count == 1 && comparison.flags))
		abort();
	comparison_free(&comparison);
	digest_free(&first);
	digest_free(&last);
	sketch_free(&sketch);
	fclose(out);
	return 0;
}
