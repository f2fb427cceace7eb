package m

var _ = Tested{true, 1, false}
