$(BUILD)/bench/launch: $(BUILD)/obj/bench/launch/latency.o $(BUILD)/libtupelo.a
	$(link) $(LIBS) $(MALLOC_LIBS)

test-cmd: $(BUILD)/examples/train $(BUILD)/examples/shared_resources

.PHONY: bench-launch

bench-launch: $(BUILD)/bench/launch ## time the launch of a trivial kernel
	@$<
