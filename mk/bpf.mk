# The BPF object, which is embedded in the tracer.

BPF_CC ?= clang
BPF_ARCH ?= $(if $(filter aarch64,$(shell uname -m)),arm64,x86)
BPF_CFLAGS = -target bpf -mcpu=v2 -O2 -g -ffreestanding $(WARNINGS) -D__TARGET_ARCH_$(BPF_ARCH) \
	-Iinclude -idirafter /usr/include/$(shell uname -m)-linux-gnu
BPF_OBJECT := $(BUILD)/gen/proftrace.bpf.o

TRACER_CPPFLAGS += -I. -DBPF_OBJECT_PATH='"$(BPF_OBJECT)"'
TRACER_LIBS += -lbpf -ldw -lelf -lxxhash

$(BPF_OBJECT): bpf/proftrace.bpf.c $(wildcard bpf/*.h include/proftrace/*.h)
	@mkdir -p $(@D)
	$(BPF_CC) $(BPF_CFLAGS) -c $< -o $@

$(BUILD)/obj/user/attach/programs.o: $(BPF_OBJECT)
