# The presets of --span are data files, which are embedded so that the binary stands alone.

PRESETS := $(sort $(wildcard share/presets/*.spans))

$(BUILD)/gen/presets.txt: $(PRESETS)
	@mkdir -p $(@D)
	for file in $^; do printf '%s\0' "$$(basename "$$file" .spans)"; cat "$$file"; printf '\0'; done >$@

TRACER_CPPFLAGS += -DPRESETS_PATH='"$(BUILD)/gen/presets.txt"'
$(BUILD)/obj/user/attach/span.o: $(BUILD)/gen/presets.txt
