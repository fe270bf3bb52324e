# Fails on an include that points against the flow of data (docs/architecture.md).

# The other folders that each folder of user/ may include. A folder with no line may include none.
USES_log := base
USES_model := base log
USES_attach := base bpf
USES_capture := base bpf attach model log
USES_live := base attach capture
USES_analysis := base log
USES_export := base log analysis
USES_cli := base attach capture live log analysis export

LAYERS := $(notdir $(wildcard user/*))

# $(call refuse_includes,FOLDER,LAYERS_THAT_IT_MAY_INCLUDE)
refuse_includes = grep -rnE $(foreach layer,.. user $(filter-out $(2),bpf $(LAYERS)), \
	-e '^\s*\#\s*include\s*"$(subst .,\.,$(layer))/') $(1);

.PHONY: lint-layers
lint-steps: lint-layers
lint-layers:
	@! { $(foreach name,$(LAYERS),$(call refuse_includes,user/$(name),$(name) $(USES_$(name)))) \
		$(call refuse_includes,include,) $(call refuse_includes,bpf,bpf) } | \
		sed 's|$$|: points against the flow of data; see mk/layers.mk|' | grep .
